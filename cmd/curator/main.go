// Curator keeps an agent's skills folder tidy, and keeps every change in git.
//
// Each command has a file of its name, and only parses, calls and prints.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"curator/internal/interrupt"
	"curator/internal/setup"
)

// Exit codes, which scripts rely on.
const (
	exitOK        = 0
	exitFailure   = 1
	exitWrongCall = 2
)

func main() {
	delayFirstCollection()
	os.Exit(newApp().main(os.Args[1:]))
}

// delayFirstCollection lets most commands end before the garbage collector has run. After that it runs as usual.
func delayFirstCollection() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(64<<20)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

func (a *app) commands() []*cli.Command {
	var all []*cli.Command
	group := func(category string, commands ...*cli.Command) {
		for _, command := range commands {
			command.Category = category
		}
		all = append(all, commands...)
	}
	group("Curate",
		a.initCommand(),
		a.statusCommand(),
		a.runCommand(),
		a.pauseCommand(),
		a.resumeCommand(),
		a.archiveCommand(),
		a.finishingFirst(a.pruneCommand()),
		a.mergeCommand(),
	)
	group("Look",
		a.listCommand(),
		a.findCommand(),
		a.listArchivedCommand(),
		a.listUnmanagedCommand(),
		a.usageCommand(),
		a.overlapsCommand(),
		a.lintCommand(),
		a.serveCommand(),
		a.compareCommand(),
	)
	group("Review and undo",
		a.reviewCommand(),
		a.finishingFirst(a.acceptCommand()),
		a.finishingFirst(a.rejectCommand()),
		a.logCommand(),
		a.showCommand(),
		a.diffCommand(),
		a.driftCommand(),
		a.finishingFirst(a.acknowledgeCommand()),
		a.revertCommand(),
		a.restoreCommand(),
		a.snapshotCommand(),
		a.backupCommand(),
		a.finishingFirst(a.rollbackCommand()),
	)
	group("Protect",
		a.pinCommand(),
		a.unpinCommand(),
		a.finishingFirst(a.adoptCommand()),
		a.lockCommand(),
		a.offeringRepair(a.unlockCommand()),
		a.editCommand(),
		a.verifyCommand(),
		a.sandboxCommand(),
	)
	group("Other people's skills",
		a.searchCommand(),
		a.installCommand(),
		a.finishingFirst(a.updateCommand()),
		a.uninstallCommand(),
		a.tapCommand(),
		a.scanCommand(),
	)
	group("Set up",
		a.doctorCommand(),
		a.demoCommand(),
		a.setupCommand(),
		a.scheduleCommand(),
		a.syncCommand(),
		a.hookCommand(),
		a.completionCommand(),
	)
	return all
}

// main runs one command line and returns its exit code.
func (a *app) main(args []string) int {
	// The hook runs around every tool call, so it skips building the command tree and catching signals.
	if served, isHook := setup.ParseHook(args); isHook {
		return a.agentHook(context.Background(), served)
	}
	ctx, stop := interrupt.Context(func() {
		fprintf(a.stderr, "\nerror: interrupted\n")
		os.Exit(exitFailure)
	})
	defer stop()
	a.interrupted = ctx.Done()

	err := a.execute(ctx, args)
	a.clearProgress()
	var wrong wrongCall
	var exit silentExit
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, &exit):
		return int(exit)
	case errors.As(err, &wrong):
		a.report("error", err)
		return exitWrongCall
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	a.report("error", err)
	return exitFailure
}

func (a *app) execute(ctx context.Context, args []string) error {
	program := a.program()
	args, err := reorder(program, args)
	if err != nil {
		return err
	}
	return program.RunContext(ctx, append([]string{program.Name}, chooseHelp(program, args)...))
}

func (a *app) program() *cli.App {
	program := &cli.App{
		Name:  "curator",
		Usage: "keep an agent's skills tidy, with every change a git commit",
		Description: "Start with `curator demo`, then `curator run --dry-run`. SKILL is a path, " +
			"a folder name or a frontmatter name.",
		Version:   version(),
		Reader:    a.stdin,
		Writer:    a.stdout,
		ErrWriter: a.stderr,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "profile", Aliases: []string{"p"}, Usage: "use this Hermes `PROFILE`",
				Destination: &a.profile,
			},
			&cli.StringFlag{
				Name: "dir", Usage: "use this skills folder, the `LIBRARY`, instead of the one that curator would choose",
				Destination: &a.dir,
			},
			&cli.BoolFlag{Name: "json", Usage: "print results as JSON", Destination: &a.json, DisableDefaultText: true},
		},
		Commands:       a.commands(),
		ExitErrHandler: func(*cli.Context, error) {},
		// A comma can be part of a skill's name.
		DisableSliceFlagSeparator: true,
	}
	program.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return wrongCall{err, "curator"} }
	prepare("curator", program.Commands)
	return program
}

// silentExit ends the program with this code. The command has said all there is to say.
type silentExit int

func (e silentExit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }
