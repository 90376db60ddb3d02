// Embedding loads a skill's suite, runs it with an agent of its own, and reads the comparison.
//
//	go run ./examples/embedding
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"lens/engine"
	"lens/engine/agent"
	"lens/engine/eval"
	"lens/store"
)

// parrot stands in for your agent. It repeats its instructions, and needs no model.
type parrot struct{}

func (parrot) Setup() eval.Setup    { return eval.Setup{Agent: "parrot", Model: "scripted"} }
func (parrot) Meets(eval.Need) bool { return false }

func (parrot) Answer(_ context.Context, task agent.Task) (answer agent.Answer, err error) {
	reply := "Hello."
	if task.Skill != nil {
		reply, answer.Receipt.Loaded = strings.TrimSpace(task.Skill.Body), eval.Yes
	}
	answer.Transcript = eval.Transcript{{Kind: eval.PartUser, Text: task.Inputs.Prompt}, {Kind: eval.PartReply, Text: reply}}
	return answer, nil
}

func main() {
	if err := run(context.Background(), "examples/embedding/greeter"); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, skillDir string) error {
	dir, err := os.MkdirTemp("", "lens-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	history, err := store.Open(ctx, filepath.Join(dir, "lens.db"))
	if err != nil {
		return err
	}
	defer history.Close()

	e := &engine.Engine{History: history, Project: dir}
	settings := engine.DefaultSettings()
	settings.Custom, settings.Scripted = parrot{}, true
	plan, err := e.Plan(ctx, skillDir, settings)
	if err != nil {
		return err
	}
	outcome, err := e.Execute(ctx, plan, nil)
	if err != nil {
		return err
	}
	for _, review := range outcome.Reviews {
		fmt.Println(review.Comparison.Headline())
		for _, c := range review.Cases {
			fmt.Println(c.Title(), c.Label)
		}
	}
	return nil
}
