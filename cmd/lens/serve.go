package main

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"lens/engine"
	"lens/internal/mcpserver"
	"lens/internal/report"
	"lens/internal/words"
)

func (a *app) serveCommand() *cobra.Command {
	var overHTTP bool
	var port int
	cmd := &cobra.Command{
		Use:   "serve [SOURCE]",
		Short: "Offer skills, results and notes to a coding agent over MCP",
		Long: `Run an MCP server, on stdio unless --http is given. It offers the skills a step at a time (list,
load, read a file), and the history's results, bad cases and notes. It changes nothing.

` + sourceHelp,
		Example: `  claude mcp add lens -- lens serve
  lens serve --http --port 0`,
		Args: arguments(0, 1),
	}
	filter := filterFlags(cmd)
	cmd.Flags().BoolVar(&overHTTP, "http", false, "serve streamable HTTP on 127.0.0.1, and print the URL")
	cmd.Flags().IntVar(&port, "port", defaultPort+1, "the `PORT` to listen on, which implies --http; 0 is any free one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		source, entries, findings, err := readCatalog(cmd, pathIn(args), *filter)
		if err != nil {
			return err
		}
		a.err.findings(report.NewChecked(nil, findings, false).Findings)
		server := mcpserver.New(ownVersion(), source, *filter, entries, a.lendHistory())
		if !overHTTP && !cmd.Flags().Changed("port") {
			a.err.line("Serving %s over MCP on stdio.", words.Count(len(entries), "skill"))
			return server.ServeStdio(ctx)
		}
		listener, err := listen(loopback, port)
		if err != nil {
			return err
		}
		a.out.line("%s/mcp", addressOf(listener, loopback))
		a.err.line("Serving %s over MCP. Stop it with Ctrl-C.", words.Count(len(entries), "skill"))
		return server.Serve(ctx, listener)
	}
	return cmd
}

// lendHistory opens the history for each question, so that one made after the server started is seen.
func (a *app) lendHistory() mcpserver.History {
	var mu sync.Mutex
	return func(ctx context.Context, use func(*engine.Engine) error) error {
		mu.Lock()
		defer mu.Unlock()
		defer a.close()
		e, err := a.read(ctx)
		if err != nil {
			return err
		}
		return use(e)
	}
}
