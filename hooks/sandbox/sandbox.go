// Package sandbox runs a command with the locked skills read-only, so that the kernel holds the locks.
//
// It confines nothing else: the command keeps the user's files, network and processes.
package sandbox

import (
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/text"
)

// Command returns the command line that runs argv in the sandbox, once it has seen that the sandbox works here.
func Command(ctx context.Context, lib *library.Library, argv []string) ([]string, error) {
	without := hint.Run("the agent's hooks still put a changed skill back:", "setup", "AGENT")
	if runtime.GOOS != "linux" {
		return nil, without.Errorf("there is no sandbox on %s: it needs Linux and bubblewrap", runtime.GOOS)
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, hint.Errorf("install it, for example with: sudo apt install bubblewrap",
			"the sandbox needs bubblewrap, and bwrap is not on PATH")
	}
	// Root would otherwise keep the right to undo the mounts.
	options := []string{"--dev-bind", "/", "/", "--cap-drop", "CAP_SYS_ADMIN", "--setenv", "CURATOR_ACTOR", "agent"}
	options = slices.Concat(options, mounts(lib), []string{"--"})
	out, err := exec.CommandContext(ctx, bwrap, slices.Concat(options, []string{"true"})...).CombinedOutput()
	if err != nil {
		next := append(hint.Say("it needs user namespaces, which containers often forbid; "), without...)
		return nil, next.Errorf("bubblewrap does not work here: %s (%w)", text.Line(string(out)), err)
	}
	return slices.Concat([]string{bwrap}, options, argv), nil
}

// mounts binds each locked skill read-only. The folders above it become mount points, which cannot be renamed.
func mounts(lib *library.Library) []string {
	readOnly := map[string]bool{}
	bind := func(dir string, locked bool) {
		if dir, err := filepath.EvalSymlinks(dir); err == nil {
			readOnly[dir] = readOnly[dir] || locked
		}
	}
	bind(lib.Abs(layout.MarksDir), true)
	for _, skill := range lib.Skills {
		if skill.Locked {
			bind(skill.Dir, true)
		} else if parent := lib.Owner(skill.Category()); parent != nil && parent.Locked {
			bind(skill.Dir, false)
		}
	}
	for _, skill := range lib.Skills {
		for dir := skill.Category(); skill.Locked && dir != "." && !filepath.IsAbs(dir); dir = filepath.Dir(dir) {
			if owner := lib.Owner(dir); owner == nil || !owner.Locked {
				bind(lib.Abs(dir), false)
			}
		}
	}
	bind(lib.Dir, false)
	var args []string
	for _, dir := range slices.Sorted(maps.Keys(readOnly)) {
		option := "--bind"
		if readOnly[dir] {
			option = "--ro-bind"
		}
		args = append(args, option, dir, dir)
	}
	return args
}
