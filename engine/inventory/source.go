package inventory

import (
	"context"
	"errors"

	"lens/engine/eval"
	"lens/engine/skill"
)

// readSource takes stock of the skills in an archive, at a git ref or on a host. Those hold no suites.
func readSource(ctx context.Context, spec string) (*Inventory, error) {
	source, err := skill.OpenSource(ctx, spec)
	if err != nil {
		return nil, err
	}
	ids, err := source.List(ctx)
	if err != nil {
		return nil, err
	}
	inv, idOf := &Inventory{Root: spec, Config: defaultConfig()}, map[*skill.Artifact]string{}
	inv.Config.CoverageKinds = nil
	inv.content = func(a *skill.Artifact) (*skill.Skill, error) { return skill.Load(ctx, source, idOf[a]) }
	for _, id := range ids {
		a, err := skill.Peek(ctx, source, id)
		if problem, ok := errors.AsType[eval.Problem](err); ok {
			inv.Findings = append(inv.Findings, FromProblem(eval.SeverityError, "skill/unreadable", problem, ""))
			continue
		} else if err != nil {
			return nil, err
		}
		inv.Artifacts, idOf[a] = append(inv.Artifacts, a), id
	}
	return inv, nil
}

// OpenSource is skill.OpenSource, less what the project's settings exclude from a folder.
func OpenSource(ctx context.Context, spec string) (skill.Source, error) {
	if skill.IsPacked(spec) {
		return skill.OpenSource(ctx, spec)
	}
	p, err := findProject(spec, nil)
	if err != nil {
		return nil, err
	}
	return skill.OpenFolder(spec, p.skips)
}
