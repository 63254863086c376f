package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// dailyCommands are those that --help shows, in groups. help --all has the rest.
var dailyCommands = [][]string{
	{"status", "list", "serve"},
	{"run", "review", "log", "revert"},
	{"archive", "restore", "pin", "lock", "install"},
}

// shortHelp is a template for urfave/cli.
func shortHelp(program *cli.App) string {
	var groups []string
	for _, names := range dailyCommands {
		var group strings.Builder
		for _, name := range names {
			fmt.Fprintf(&group, "   %-9s%s\n", name, program.Command(name).Usage)
		}
		groups = append(groups, group.String())
	}
	return `{{.Name}}: {{.Usage}}

Usage: curator COMMAND [FLAGS] [ARGUMENTS]

` + strings.Join(groups, "\n") + `
Flags for every command:{{range .VisibleFlags}}
   {{.}}{{end}}

New here? Try "curator demo", then "curator run --dry-run".
"curator setup" connects your agents.
"curator help COMMAND" explains one command, and "curator help --all" lists all.
`
}

// chooseHelp takes the --all out of "--help --all", and otherwise keeps the program's help short.
func chooseHelp(program *cli.App, args []string) []string {
	namesCommand := slices.ContainsFunc(args, func(arg string) bool { return program.Command(arg) != nil })
	if asksForHelp(args) && slices.Contains(args, "--all") && !namesCommand {
		return []string{"--help"}
	}
	program.CustomAppHelpTemplate = shortHelp(program)
	return args
}

func asksForHelp(args []string) bool {
	return slices.Contains(args, "--help") || slices.Contains(args, "-h")
}
