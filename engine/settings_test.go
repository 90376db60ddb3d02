package engine

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"lens/engine/internal/testdir"
)

func loadSettings(t *testing.T, files testdir.Files, env map[string]string) Settings {
	t.Helper()
	s, err := LoadSettings(testdir.New(t, files), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestASettingsFileCannotSendTheKeyElsewhere(t *testing.T) {
	for url, want := range map[string]string{
		"https://api.openai.com/v1":             "secret",
		"https://api.openai.com.example.com/v1": "",
		"https://api.openai.com@example.com/v1": "",
		"http://api.openai.com/v1":              "",
		"http://localhost:11434/v1":             "",
	} {
		for _, name := range []string{ownSettings, skillLensSettings} {
			files := testdir.Files{ownSettings: "", name: `base_url = "` + url + `"`}
			s := loadSettings(t, files, map[string]string{"OPENAI_API_KEY": "secret"})
			if got := s.keyFor(s.BaseURL, s.urlFromFile); got != want || (s.keyNotice() == "") != (want != "") {
				t.Errorf("%s in %s gets the key %q, with the notice %q", url, name, got, s.keyNotice())
			}
			s = loadSettings(t, files, map[string]string{"OPENAI_API_KEY": "secret", "OPENAI_BASE_URL": url})
			if got := s.keyFor(s.BaseURL, s.urlFromFile); got != "secret" {
				t.Errorf("%s in the environment gets the key %q", url, got)
			}
		}
	}
}

func TestTheManualHasEverySetting(t *testing.T) {
	data, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := string(data)
	var names []string
	for name := range setters {
		names = append(names, name)
	}
	for _, v := range variables {
		names = append(names, v[0])
	}
	for _, name := range names {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/configuration.md lacks %s", name)
		}
	}
	example := regexp.MustCompile("(?s)```toml(.*?)```").FindStringSubmatch(manual)[1]
	if s := loadSettings(t, testdir.Files{ownSettings: example}, nil); s.defaultRepeat != 5 || s.Prices["qwen3.5"].Output != 0.6 || s.PerSkillMin["release-notes"] != 0.9 {
		t.Errorf("its example reads as %+v", s)
	}
}
