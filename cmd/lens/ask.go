package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/term"
)

// ask goes on if the answer is, or already was, yes.
func (a *app) ask(ctx context.Context, question string, yes bool) error {
	if yes {
		return nil
	}
	if !a.interactive() {
		return errors.New("there is no terminal to ask on; add --yes to go ahead")
	}
	return a.confirm(ctx, question)
}

func (a *app) interactive() bool { return term.IsTerminal(int(a.in.Fd())) }

// confirm asks on the terminal. Anything but yes is no.
func (a *app) confirm(ctx context.Context, question string) error {
	fmt.Fprintf(a.err.file, "%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		a.err.line("")
		return ctx.Err()
	case word := <-answer:
		if word != "y" && word != "yes" {
			return errors.New("nothing was done, since the answer was not yes")
		}
		return nil
	}
}
