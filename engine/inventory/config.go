package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"lens/engine/eval"
	"lens/engine/internal/layout"
	"lens/engine/internal/textfile"
)

const (
	configFile   = "skills-evals.config.json"
	maxJSONBytes = 64 << 20
)

// Config is what skills-evals.config.json says, over its defaults. Paths are from the project's top.
type Config struct {
	File string `json:"-"` // empty if there is none

	CasesDir       string      `json:"casesDir"`
	BaselineFile   string      `json:"baselineFile"`
	TopK           int         `json:"topK"`
	CollisionWarn  float64     `json:"collisionWarn"`
	CollisionError float64     `json:"collisionError"`
	MinPositive    int         `json:"minPositive"`
	MinNegative    int         `json:"minNegative"`
	MinEvals       int         `json:"minEvals"`
	CoverageKinds  []eval.Kind `json:"coverageKinds"`
	Exclude        []string    `json:"exclude"`
}

func defaultConfig() Config {
	return Config{
		CasesDir: "evals/cases", BaselineFile: ".skills-evals/baseline.json",
		TopK: 3, CollisionWarn: 0.5, CollisionError: 0.75, MinPositive: 3, MinNegative: 2, MinEvals: 1,
		CoverageKinds: []eval.Kind{eval.KindSkill, eval.KindCopilotAgent, eval.KindClaudeAgent, eval.KindCursorRule},
	}
}

func readConfig(dir string) (Config, error) {
	c, path := defaultConfig(), filepath.Join(dir, configFile)
	// These hide the Config's own, so that 3, 3.0 and "3" are all read.
	file := struct {
		*Config
		TopK           json.RawMessage `json:"topK"`
		CollisionWarn  json.RawMessage `json:"collisionWarn"`
		CollisionError json.RawMessage `json:"collisionError"`
		MinPositive    json.RawMessage `json:"minPositive"`
		MinNegative    json.RawMessage `json:"minNegative"`
		MinEvals       json.RawMessage `json:"minEvals"`
	}{Config: &c}
	if err := ReadJSON(path, &file); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c.File = path
	var faults eval.Problems
	need := func(holds bool, message string) {
		if !holds {
			faults = append(faults, eval.Problem{Path: path, Message: message})
		}
	}
	whole := func(key string, raw json.RawMessage, into *int, least float64) {
		n := number(raw, float64(*into))
		need(n >= least && n == math.Trunc(n), fmt.Sprintf("%s must be a whole number from %g", key, least))
		*into = int(min(n, math.MaxInt32))
	}
	whole("topK", file.TopK, &c.TopK, 1)
	whole("minPositive", file.MinPositive, &c.MinPositive, 0)
	whole("minNegative", file.MinNegative, &c.MinNegative, 0)
	whole("minEvals", file.MinEvals, &c.MinEvals, 0)
	c.CollisionWarn, c.CollisionError = number(file.CollisionWarn, c.CollisionWarn), number(file.CollisionError, c.CollisionError)
	need(c.CollisionWarn > 0 && c.CollisionWarn <= 1 && c.CollisionError > 0, "collisionWarn and collisionError must be shares above 0, as in 0.5")
	need(filepath.IsLocal(c.BaselineFile) && strings.HasSuffix(c.BaselineFile, ".json"), "baselineFile must be a .json file inside the project")
	need(filepath.IsLocal(c.CasesDir), "casesDir must be a folder inside the project")
	for _, kind := range c.CoverageKinds {
		need(slices.Contains(eval.ArtifactKinds(), kind), fmt.Sprintf("coverageKinds holds %q; choose from %s", kind, eval.ArtifactKinds()))
	}
	if faults != nil {
		return c, faults
	}
	return c, nil
}

// number reads a value that may be missing or in quotes. What is no number is NaN.
func number(raw json.RawMessage, otherwise float64) float64 {
	if raw == nil || string(raw) == "null" {
		return otherwise
	}
	if n, err := strconv.ParseFloat(strings.Trim(string(raw), `" `), 64); err == nil {
		return n
	}
	return math.NaN()
}

// ReadJSON reads a JSON file as people save it. A missing file is fs.ErrNotExist, and any other
// error an eval.Problem.
func ReadJSON(path string, into any) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxJSONBytes) {
		return eval.Problem{Path: path, Message: fmt.Sprintf("must be a file of at most %d MiB", maxJSONBytes>>20)}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return eval.Problem{Path: path, Message: layout.Reason(err)}
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return eval.Problem{Path: path, Message: err.Error()}
	}
	data = []byte(text + "\n")
	// Comments and trailing commas become spaces. The size keeps a parser without a depth limit safe.
	if len(data) < 1<<20 {
		if standard, err := hujson.Standardize(data); err == nil {
			data = standard
		}
	}
	err = json.Unmarshal(data, into)
	lineAt := func(offset int64) int { return strings.Count(text[:min(int(offset), len(text))], "\n") + 1 }
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return eval.Problem{Path: path, Line: lineAt(bad.Offset), Message: fmt.Sprintf("%s must be %s, not a JSON %s",
			strings.TrimSpace("the value "+strings.TrimPrefix(bad.Field, "Config.")), jsonName(bad.Type.Kind().String()), bad.Value)}
	} else if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return eval.Problem{Path: path, Line: lineAt(bad.Offset), Message: "is not valid JSON: " + bad.Error()}
	}
	return err
}

func jsonName(goKind string) string {
	return map[string]string{
		"int": "a whole number", "float64": "a number", "string": "text in quotes", "bool": "true or false",
		"slice": "a list in brackets", "map": "an object", "struct": "an object",
	}[goKind]
}
