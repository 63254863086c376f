package main

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/text"
	"curator/repo"
)

//go:embed completions
var completions embed.FS

func (a *app) completionCommand() *cli.Command {
	command := &cli.Command{
		Name:  "completion",
		Usage: "print a script that completes commands, flags and skill names",
		Description: "The packages and \"make install\" put these in place. Otherwise, " +
			"load the output from your shell's start-up file.",
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		command.Subcommands = append(command.Subcommands,
			&cli.Command{Name: shell, Usage: "print it for " + shell, Action: func(*cli.Context) error {
				script, err := completions.ReadFile("completions/curator." + shell)
				fprintf(a.stdout, "%s", string(script))
				return err
			}})
	}
	command.Subcommands = append(command.Subcommands,
		&cli.Command{Name: "words", ArgsUsage: "WORD...", Hidden: true, Action: a.complete})
	return command
}

// complete prints what the last of the words of a command line could become.
// If it prints nothing, the shell offers files.
func (a *app) complete(c *cli.Context) error {
	// Bash makes three words of --dir=x.
	words := slices.DeleteFunc(c.Args().Slice()[:c.NArg()-1], func(word string) bool { return word == "=" })
	typed := strings.Trim(c.Args().Get(c.NArg()-1), `'"`)
	for _, candidate := range a.candidates(c.App, words, typed) {
		if strings.HasPrefix(candidate, typed) && candidate == text.Line(candidate) {
			fprintf(a.stdout, "%s\n", candidate)
		}
	}
	return nil
}

func (a *app) candidates(program *cli.App, words []string, typed string) []string {
	command, flags := &cli.Command{Subcommands: program.Commands}, program.Flags
	for i := 0; i < len(words); i++ {
		flag, _ := findFlag(flags, words[i]).(cli.DocGenerationFlag)
		if sub := command.Command(words[i]); sub != nil {
			command, flags = sub, slices.Concat(sub.Flags, program.Flags)
		}
		if flag == nil || !flag.TakesValue() || !strings.HasPrefix(words[i], "-") {
			continue
		}
		_, value, isAttached := strings.Cut(words[i], "=")
		if !isAttached {
			i++
			if i == len(words) && flag.Names()[0] == "into" {
				return a.skillNames(false, typed)
			} else if i == len(words) {
				return nil
			}
			value = strings.Trim(words[i], `'"`)
		}
		if global, ok := flag.(*cli.StringFlag); ok && slices.Contains(program.Flags, cli.Flag(global)) {
			*global.Destination = value
		}
	}
	if strings.HasPrefix(typed, "-") {
		var names []string
		for _, flag := range (&cli.Command{Flags: flags}).VisibleFlags() {
			names = append(names, "--"+flag.Names()[0])
		}
		return names
	}
	return a.arguments(command, typed)
}

func (a *app) arguments(command *cli.Command, typed string) []string {
	var found []string
	switch {
	case strings.Contains(command.ArgsUsage, "SKILL"):
		return a.skillNames(command.Name == "restore", typed)
	case strings.Contains(command.ArgsUsage, "|"):
		return strings.Split(command.ArgsUsage, "|")
	case slices.Contains([]string{"review", "accept", "reject"}, command.Name):
		_ = a.read(func(v *repo.View) error {
			for _, p := range review.Waiting(v) {
				found = append(found, p.ID)
			}
			return nil
		})
	}
	for _, sub := range command.VisibleCommands() {
		found = append(found, sub.Name)
	}
	return found
}

// skillNames offers a skill by its folder's name if that is its own, and by its path where only that fits.
func (a *app) skillNames(archived bool, typed string) []string {
	var names []string
	// A library that cannot be read has nothing to offer, and a prompt is no place for the error.
	_ = a.read(func(v *repo.View) error {
		skills := v.Library.Skills
		if archived {
			skills = v.Library.Archived()
		}
		names = shortestNames(skills, typed)
		return nil
	})
	return names
}

func shortestNames(skills []*library.Skill, typed string) []string {
	uses := map[string]int{}
	for _, skill := range skills {
		uses[skill.Folder()]++
	}
	names := library.Paths(skills)
	for i, skill := range skills {
		if uses[skill.Folder()] == 1 && strings.HasPrefix(skill.Folder(), typed) {
			names[i] = skill.Folder()
		}
	}
	return names
}
