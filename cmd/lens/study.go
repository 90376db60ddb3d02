package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"lens/engine"
	"lens/engine/eval"
	"lens/engine/report"
)

// studyCommand adds what revise, triggers and ablate share to a command whose own flags fill r.
func (a *app) studyCommand(cmd *cobra.Command, r *engine.StudyRequest) *cobra.Command {
	var o runOptions
	flags := cmd.Flags()
	flags.SortFlags = false
	agentFlags(cmd)
	if r.Kind != eval.StudyRevise {
		flags.BoolVar(&o.fresh, "fresh", false, "reuse no trial from an earlier time")
	}
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the plan and stop")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask before spending")
	stagingFlags(cmd)
	endpointFlags(cmd)
	o.format = formatFlag(cmd)
	cmd.Args = arguments(0, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := settings(cmd, pathIn(args))
		if err != nil {
			return err
		}
		if flags.Changed("rounds") && r.Rounds < 1 || flags.Changed("candidates") && r.Candidates < 1 {
			return errors.New("--rounds and --candidates must be at least 1")
		}
		s.Fresh = o.fresh
		return a.study(cmd.Context(), pathIn(args), s, *r, o)
	}
	return cmd
}

func (a *app) study(ctx context.Context, path string, s engine.Settings, r engine.StudyRequest, o runOptions) error {
	e, err := a.read(ctx)
	if err != nil {
		return err
	}
	plan, err := e.PlanStudy(ctx, path, s, r)
	if err != nil {
		return err
	}
	if o.yes = o.yes || plan.Free; o.dryRun {
		return a.dryStudy(plan, o.format)
	}
	if err := a.agree(ctx, plan, o.yes); err != nil {
		return err
	}
	if e, err = a.write(ctx); err != nil {
		return err
	}
	progress := &progressLine{printer: a.err, shown: time.Now()}
	study, err := e.Conduct(ctx, plan, nil, progress.update)
	progress.clear()
	if err != nil {
		return err
	}
	if o.format.name == formatJSON {
		out, err := report.OfStudy(context.WithoutCancel(ctx), e, study)
		if err != nil {
			return err
		}
		a.out.json(out)
	} else {
		a.out.study(study, shortPath(e.Dir(plan.Skill())))
	}
	if err := a.out.done(); err != nil || study.Status == eval.Done {
		return err
	}
	return errFindings
}

func (a *app) dryStudy(plan *engine.StudyPlan, f *format) error {
	if f.name == formatJSON {
		a.out.json(report.OfStudyPlan(plan.Title, plan.Facts, plan.Notices))
	} else {
		a.out.studyPlan(plan)
		a.out.line("Dry run: nothing was sent or stored.")
	}
	return a.out.done()
}

// agree prints the plan, and asks unless the answer is already yes.
func (a *app) agree(ctx context.Context, plan *engine.StudyPlan, yes bool) error {
	if err := plan.Blocked(); err != nil {
		return err
	}
	a.err.studyPlan(plan)
	return a.ask(ctx, "Go ahead?", yes)
}

func (a *app) ask(ctx context.Context, question string, yes bool) error {
	if yes {
		return nil
	}
	if !a.interactive() {
		return errors.New("there is no terminal to ask on; add --yes to go ahead")
	}
	return a.confirm(ctx, question)
}

func (a *app) reviseCommand() *cobra.Command {
	r := &engine.StudyRequest{Kind: eval.StudyRevise}
	cmd := &cobra.Command{
		Use:   "revise [PATH]",
		Short: "Have a model propose edits from failures and notes, and test whether they help",
		Long: `Show a model the failing cases and the open notes, and screen the small edits it proposes.
The best is run afresh against its parent. It is accepted only if it is shown to be better,
and holds its ground on cases that the model never saw.

Every candidate is stored as a revision. Your files stay as they are until lens apply.`,
		Example: `  lens revise --model gpt-5-mini --max-cost 2
  lens revise skills/pdf --model gpt-5-mini --reviser-model gpt-5 --rounds 2`,
	}
	cmd.Flags().IntVar(&r.Rounds, "rounds", 0, "try at most `N` rounds (default 3)")
	cmd.Flags().IntVar(&r.Candidates, "candidates", 0, "ask for `N` candidates in each round (default 3)")
	cmd.Flags().String("repeat", "", "screen each case `N` times (default the case's own, else 3); a confirmation always takes 5")
	reviserFlag(cmd, r)
	return a.studyCommand(cmd, r)
}

func (a *app) triggersCommand() *cobra.Command {
	r := &engine.StudyRequest{Kind: eval.StudyTriggers}
	cmd := &cobra.Command{
		Use:   "triggers [PATH]",
		Short: "Measure when an agent chooses the skill, and tune its description",
		Long: `Offer the skill among the project's other skills, give the agent each of its trigger prompts,
and report precision, recall and who took the prompts it missed.`,
		Example: `  lens triggers skills/pdf --model gpt-5-mini
  lens triggers skills/pdf --agent claude --tune`,
	}
	cmd.Flags().BoolVar(&r.Tune, "tune", false, "have a model rewrite the description, and pick the best on held-out prompts")
	cmd.Flags().IntVar(&r.Rounds, "rounds", 0, "with --tune, try at most `N` descriptions (default 5)")
	cmd.Flags().String("repeat", "", "ask each prompt `N` times (default 3)")
	reviserFlag(cmd, r)
	return a.studyCommand(cmd, r)
}

func (a *app) ablateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ablate [PATH]",
		Short:   "Find out what each section of SKILL.md earns and costs",
		Long:    `Run the cases with the whole skill, and again without each section of SKILL.md in turn.`,
		Example: `  lens ablate skills/pdf --model gpt-5-mini --repeat 5`,
	}
	cmd.Flags().String("repeat", "", "answer each case `N` times for each section (default the case's own, else 3)")
	return a.studyCommand(cmd, &engine.StudyRequest{Kind: eval.StudyAblate})
}

func reviserFlag(cmd *cobra.Command, r *engine.StudyRequest) {
	cmd.Flags().StringVar(&r.Reviser, "reviser-model", "", "have the model `NAME` do the writing, at the judge's endpoint (default the judge)")
}
