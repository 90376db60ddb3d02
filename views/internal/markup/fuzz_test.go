package markup

import "testing"

func FuzzMarkdown(f *testing.F) {
	for _, source := range []string{
		"---\nname: x\n---\n# Title\n\nUse **the `--fast` flag** ~~here~~ &amp; <b>.\r\n", "| a | b |\n|:--|--:|\n| `c\\|d` | ![e](https://example.com) |\n",
		"1. item\n   ```py\n   print(\"hi\") # c\n   ```\n> [a](javascript:b) [r]\n\n[r]: mailto:c \"d\"\n\n\tcode",
	} {
		f.Add(source, uint16(3), uint16(30), "js")
	}
	f.Fuzz(func(t *testing.T, source string, start, length uint16, language string) {
		if Renders(source) {
			wantInert(t, source, language, []Mark{{int(start), int(start) + int(length), `"><b>`, "evidence"}})
		}
	})
}
