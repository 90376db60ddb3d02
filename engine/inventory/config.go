package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lens/engine/eval"
	"lens/engine/internal/textfile"
)

const configFile = "skills-evals.config.json"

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
	if err := textfile.ReadJSON(path, &file); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, textfile.Problem(path, err)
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
