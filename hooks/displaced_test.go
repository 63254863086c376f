package hooks_test

import (
	"strings"
	"testing"
)

const commitToTheLock = "cd $S; echo x >> $L/SKILL.md; git commit -qam x"

func TestAMarkSetInHermesHoldsWhileAnotherIsCleared(t *testing.T) {
	w := newWorld(t)
	w.person(`curator pin tax
		echo '{"tax": {"pinned": false}, "deploy": {"locked": false},
			"notes": {"pinned" : true}, "canary": {"locked": true}}' > $S/.usage.json`)
	for _, command := range []string{
		"rm -rf $S/notes", "rm -rf $S/tax", "echo x > $L/canary/SKILL.md", "hermes curator archive canary",
	} {
		if !w.call("terminal", args{"command": command}).refused() {
			t.Errorf("not refused: %s", command)
		}
	}
}

func TestAnotherHooksPathAddsToTheLock(t *testing.T) {
	w := newWorld(t)
	w.person(`cd $S; git config core.hooksPath older; curator init
		mkdir ~/husky; printf '#!/bin/sh\necho husky ran' > ~/husky/pre-commit; chmod +x ~/husky/*
		git config core.hooksPath ~/husky`)
	w.want(w.fails(w.agent(commitToTheLock)), "changes the locked skill")
	w.want(w.person("git -C $S commit -qam Mine"), "husky ran")
	w.want(w.person("curator status"), "only the git hooks enforce locks")
	w.want(w.person("curator init; "+commitToTheLock), "husky ran")
	w.person("git -C $S config --unset core.hooksPath")
	w.want(w.fails(w.agent(commitToTheLock)), "changes the locked skill")
}

func TestGitHooksHoldInAWorkTreeLinkedToAHome(t *testing.T) {
	w := newWorld(t)
	w.person("git -C $S worktree add -q ~/linked")
	w.want(w.fails(w.agent("cd linked; echo x >> ops/deploy/SKILL.md; git commit -qam x")), "changes the locked skill")
}

func TestAScriptCannotDeleteASkillPinnedInHermes(t *testing.T) {
	w := newWorld(t)
	w.person(`echo '{"notes": {"pinned": true}}' > $S/.usage.json`)
	w.want(w.script("rm -r $S/notes"), "the user has pinned it")
	w.person("test -f $S/notes/SKILL.md")
}

func TestDisplacedGitHooksAreReportedAndPutBack(t *testing.T) {
	const stubs = ".hermes/curator/skills.git/curator-hooks"
	for name, displace := range map[string]string{
		"a later include": `printf '[core]\nhooksPath = x\n' > more; git -C $S config include.path ~/more`,
		"the work tree's": `cd $S; git config extensions.worktreeConfig true; git config --worktree core.hooksPath x`,
		"deleted":         "rm -r " + stubs,
		"not executable":  "chmod -x " + stubs + "/*",
		"overwritten":     `printf '#!/bin/sh\necho theirs ran' > ` + stubs + "/pre-commit",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.person(displace)
			status := w.person("curator status")
			w.want(status, "an agent's commit to a locked skill would pass")
			w.want(status, "nothing enforces locks")
			call := w.opaque()
			w.want(w.fails(w.agent(commitToTheLock)), "changes the locked skill")
			call.end()
			if status := w.person("curator status"); strings.Contains(status, "would pass") {
				t.Errorf("after the repair:\n%s", status)
			}
			if name == "overwritten" {
				w.want(w.person(commitToTheLock), "theirs ran")
			}
		})
	}
}
