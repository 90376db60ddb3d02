package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lens/engine/agent/internal/chat"
	"lens/engine/eval"
	"lens/engine/internal/workdir"
)

const (
	defaultSteps       = 30 // requests to the model in one trial
	maxTranscriptBytes = 16 << 20
)

// Answer runs one trial. Its error is a *StopError or ctx.Err().
func (o *OpenAI) Answer(ctx context.Context, task Task) (Answer, error) {
	if err := o.Ready(); err != nil {
		return Answer{}, err
	}
	limit := timeLimit(task.Inputs)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	c := conversation{client: o.client, permissions: o.permissions, inputs: task.Inputs, stopAtChoice: task.StopAtChoice}
	err := c.run(timed, task)
	if stop := asStop(err); stop != nil {
		return Answer{}, stop
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Answer{}, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		// A slow model cannot be told from a slow server, so this is not held against the skill.
		c.Error = outOfTime(limit)
	default:
		c.Error = err.Error()
	}
	return c.Answer, nil
}

// conversation is one trial under way.
type conversation struct {
	Answer
	client      *chat.Client
	permissions Permissions
	inputs      eval.Inputs
	tools       *toolbox
	messages    []chat.Message
	usages      []eval.Usage // one for each step
	elapsed     time.Duration
	bytes       int

	stopAtChoice bool
}

// decided reports whether the trial has shown all that was asked of it.
func (c *conversation) decided() bool { return c.stopAtChoice && c.tools.chosen != "" }

func (c *conversation) run(ctx context.Context, task Task) error {
	var folder *workspace
	if c.inputs.Workspace || len(c.inputs.Files) > 0 || c.permissions.Code {
		var err error
		if folder, err = newWorkspace(c.inputs.Files); err != nil {
			return err
		}
		defer folder.remove()
	}
	c.tools = newToolbox(task, folder)
	if c.permissions.Code {
		if err := c.tools.addShell(ctx, c.permissions); err != nil {
			return err
		}
	}
	err := c.talk(ctx)
	if folder != nil {
		var readErr error
		c.Files, c.Deleted, readErr = workdir.Changes(folder.Work, folder.inputs, nil)
		err = cmp.Or(err, readErr)
	}
	if err == nil && !c.decided() {
		c.failIfSilent()
	}
	c.CallsRecorded, c.Usage = true, eval.Total(c.usages...)
	if len(c.usages) > 0 {
		c.Milliseconds, c.Receipt = new(int(c.elapsed.Milliseconds())), c.tools.receipt()
		if c.permissions.Unconfined && slices.ContainsFunc(c.Transcript, runsCommand) {
			c.Receipt.StayedInside = eval.Unknown
		}
	}
	return err
}

func (c *conversation) talk(ctx context.Context) error {
	if system := c.tools.systemPrompt(c.inputs.System); system != "" {
		c.tell(chat.System, eval.Part{Kind: eval.PartSystem, Text: system})
	}
	for _, turn := range c.inputs.Earlier {
		role := chat.User
		if turn.Kind == eval.PartReply {
			role = chat.Assistant
		}
		c.tell(role, eval.Part{Kind: turn.Kind, Text: turn.Text, Given: true})
	}
	for _, next := range turnsOf(c.inputs) {
		if due, err := isDue(next, c.Transcript.Output()); err != nil || !due {
			return err
		}
		c.tell(chat.User, eval.Part{Kind: eval.PartUser, Text: next.Prompt})
		if err := c.respond(ctx); err != nil || c.Failure != "" || c.decided() {
			return err
		}
	}
	return nil
}

// respond lets the model work until it replies without calling a tool.
func (c *conversation) respond(ctx context.Context) error {
	steps := cmp.Or(c.inputs.MaxSteps, defaultSteps)
	for len(c.usages) < steps {
		reply, err := c.client.Complete(ctx, chat.Request{Messages: c.messages, Tools: c.tools.offered()})
		if err != nil {
			return err
		}
		c.messages, c.usages = append(c.messages, reply.Message), append(c.usages, reply.Usage)
		c.elapsed += reply.Elapsed
		c.Truncated = c.Truncated || reply.Truncated
		if reply.Reasoning != "" {
			c.record(eval.Part{Kind: eval.PartReasoning, Text: reply.Reasoning})
		}
		// An empty last reply is kept, or an earlier remark would be graded as the answer.
		if strings.TrimSpace(reply.Text) != "" || len(reply.Calls) == 0 {
			c.record(eval.Part{Kind: eval.PartReply, Text: reply.Text})
		}
		if len(reply.Calls) == 0 {
			return nil
		}
		for _, call := range reply.Calls {
			if err := c.call(call); err != nil || c.decided() {
				return err
			}
			if c.bytes > maxTranscriptBytes {
				c.Failure = fmt.Sprintf("the agent's transcript grew past %d MiB", maxTranscriptBytes>>20)
				return nil
			}
		}
	}
	c.Failure = outOfSteps(steps)
	return nil
}

func (c *conversation) call(call chat.Call) error {
	result, err := c.tools.run(call)
	c.record(eval.Part{Kind: eval.PartCall, Text: call.Arguments, Tool: call.Name, CallID: call.ID, Skill: result.skill})
	if err != nil {
		return err
	}
	c.tell(func(text string) chat.Message { return chat.Result(call.ID, text) }, eval.Part{
		Kind: eval.PartResult, Text: result.text, Tool: call.Name, CallID: call.ID, Failed: result.failed, Skill: result.skill,
	})
	return nil
}

// tell sends the model exactly what the transcript shows.
func (c *conversation) tell(role func(string) chat.Message, part eval.Part) {
	part.Text = c.client.Address.Clean(part.Text)
	c.messages = append(c.messages, role(part.Text))
	c.record(part)
}

func (c *conversation) record(part eval.Part) {
	c.Transcript = append(c.Transcript, part)
	c.bytes += len(part.Text)
}
