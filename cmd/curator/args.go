package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/hint"
)

// wrongCall is a mistake on the command line. It exits 2.
type wrongCall struct {
	error
	command string
}

func (w wrongCall) Hint() hint.Hint { return hint.Say("see: " + w.command + " --help") }

func wrongCallf(c *cli.Context, format string, args ...any) error {
	return wrongCall{fmt.Errorf(format, args...), c.Command.HelpName}
}

// prepare makes every command check the number of its arguments against its ArgsUsage, and exit 2 on a wrong call.
func prepare(parent string, commands []*cli.Command) {
	for _, command := range commands {
		name := parent + " " + command.Name
		// A skill may be named "help".
		command.HideHelpCommand = true
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return wrongCall{err, name} }
		for _, flag := range command.Flags {
			if toggle, ok := flag.(*cli.BoolFlag); ok {
				toggle.DisableDefaultText = true
			}
		}
		prepare(name, command.Subcommands)
		action := command.Action
		command.Action = func(c *cli.Context) error {
			least, most := arity(command.ArgsUsage)
			switch {
			case action == nil:
				return wrongCallf(c, "%s needs a subcommand", name)
			case c.IsSet("dir") && c.String("dir") == "":
				// A script's unset variable must not turn a command on the user's own library.
				return wrongCallf(c, "--dir is empty")
			case c.NArg() < least:
				return wrongCallf(c, "%s needs %s", name, command.ArgsUsage)
			case c.NArg() > most:
				return wrongCallf(c, "unexpected argument %q", c.Args().Get(most))
			}
			return action(c)
		}
	}
}

// arity reads a usage such as "SKILL [REV REV]" or "SKILL...".
func arity(usage string) (least, most int) {
	required, _, _ := strings.Cut(usage, "[")
	count := func(s string) int { return len(strings.Fields(strings.ReplaceAll(s, "-- ", ""))) }
	if strings.Contains(usage, "...") {
		return count(required), math.MaxInt
	}
	return count(required), count(usage)
}

// reorder lets flags come anywhere before "--". urfave/cli wants each flag right after the command that defines it.
func reorder(program *cli.App, args []string) ([]string, error) {
	var global, local, positional []string
	name, flags, subcommands := program.Name, []cli.Flag(nil), program.Commands
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			positional, args = append(positional, args...), nil
		case hasNumberAttached(flags, arg):
			local = append(local, arg[:2], arg[2:])
		case len(arg) > 1 && arg[0] == '-':
			into, flag := &local, findFlag(flags, arg)
			if shared := findFlag(program.Flags, arg); flag == nil && shared != nil {
				into, flag = &global, shared
			}
			*into = append(*into, arg)
			if valued, ok := flag.(cli.DocGenerationFlag); ok && valued.TakesValue() && !strings.Contains(arg, "=") {
				if len(args) == 0 {
					return nil, wrongCall{fmt.Errorf("%s needs a value", arg), name}
				}
				*into, args = append(*into, args[0]), args[1:]
			}
		case arg == "help" && name == program.Name:
			return reorder(program, append(args, "--help"))
		case len(subcommands) > 0:
			i := slices.IndexFunc(subcommands, func(command *cli.Command) bool { return command.HasName(arg) })
			if i < 0 {
				return nil, unknownCommand(name, arg, subcommands)
			}
			local = append(local, arg)
			name, flags, subcommands = name+" "+arg, subcommands[i].Flags, subcommands[i].Subcommands
		default:
			positional = append(positional, arg)
		}
	}
	if len(positional) == 0 || asksForHelp(local) {
		return slices.Concat(global, local), nil
	}
	return slices.Concat(global, local, []string{"--"}, positional), nil
}

// hasNumberAttached recognizes -n5, which people know from git.
func hasNumberAttached(flags []cli.Flag, arg string) bool {
	if len(arg) < 3 || arg[0] != '-' || strings.Trim(arg[2:], "0123456789") != "" {
		return false
	}
	_, takesNumber := findFlag(flags, arg[:2]).(*cli.IntFlag)
	return takesNumber
}

func findFlag(flags []cli.Flag, arg string) cli.Flag {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func unknownCommand(parent, typed string, commands []*cli.Command) error {
	err := fmt.Errorf("unknown command %q", typed)
	if suggestion := cli.SuggestCommand(commands, typed); suggestion != "" {
		err = fmt.Errorf("%w. %s", err, suggestion)
	}
	return wrongCall{err, parent}
}
