package main

import "github.com/spf13/cobra"

// These flags are declared as text and read by engine.Settings, as the settings file is.

func agentFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("agent", "", "who answers: openai, for any OpenAI-compatible endpoint (the default)")
	flags.StringArray("model", nil, "the `NAME` of the model to test; give several to compare each")
}

func endpointFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("base-url", "", "the endpoint's `URL` (default OpenAI's; or set OPENAI_BASE_URL)")
	flags.String("judge-model", "", "the `NAME` of the judge (default the suite's, else the model under test)")
	flags.String("judge-base-url", "", "the judge's `URL` (default the same endpoint)")
	flags.String("concurrency", "", "run `N` trials at a time (default 4)")
	flags.String("max-cost", "", "stop, resumably, before spending more than this many `DOLLARS`")
}

func gateFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("min-pass-rate", "", "fail if under this `SHARE` of candidate trials pass, from 0 to 1 (1 with one arm)")
	flags.String("min-delta", "", "fail if the difference is under this `SHARE`, from 0 to 1")
	flags.Bool("require-better", false, "fail unless the candidate is shown to be better")
}
