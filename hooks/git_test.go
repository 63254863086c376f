package hooks_test

import (
	"strings"
	"testing"

	"curator/internal/testenv"
)

func (w *world) fails(out string, code int) string {
	w.Helper()
	if code == 0 {
		w.Errorf("want a failure, got:\n%s", out)
	}
	return out
}

func TestAPersonCommitsFromAGUIClient(t *testing.T) {
	w := newWorld(t)
	w.wantNothing(w.person(`cd $S; git=$(command -v git); echo Mine. >> $L/SKILL.md
		env -i HOME=$HOME PATH=/nowhere $git commit -qam Mine; env -i HOME=$HOME PATH=/nowhere $git revert --no-edit HEAD > /dev/null`))
}

func TestAnAgentsGitWork(t *testing.T) {
	w := newWorld(t)
	w.want(w.fails(w.agent("cd $S; echo x >> $L/SKILL.md; git commit -am x")), "changes the locked skill ops/deploy")
	if out, code := w.agent(`set -e; cd $S; git checkout ops/deploy; echo x >> $L/canary/SKILL.md; git commit -qam 'Widen the canary'
		echo y >> notes/SKILL.md; git stash -q; git stash pop -q; git branch idea HEAD~2; git gc -q`); code != 0 {
		t.Fatalf("unrelated work failed: %s", out)
	}
	if last := w.list("log")[0]; last.Actor != "agent" || last.Session != "s1" {
		t.Errorf("the commit does not say whose it is: %+v", last)
	}
}

func TestStrictHooks(t *testing.T) {
	w := newWorld(t)
	w.person(`printf '[curator]\nstrict_hooks = true\n' > .hermes/settings.toml; echo x >> $L/SKILL.md`)
	w.want(w.fails(w.sh("git -C $S commit -am x", "")), "strict_hooks")
	w.person("CURATOR_ACTOR=user git -C $S commit -am x")
}

func TestTheUsersOwnHooksStillRun(t *testing.T) {
	for name, arrange := range map[string]string{
		"in the git directory": "mv ~/mine .git/hooks",
		"a local hooksPath":    "git config core.hooksPath ../mine",
		"a global hooksPath":   "export GIT_CONFIG_GLOBAL=~/gitconfig; git config --global core.hooksPath '~/mine'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &world{T: t, home: t.TempDir()}
			testenv.Write(t, w.home, map[string]string{
				"my skills/a/SKILL.md":       "a\n",
				"mine/commit-msg":            "#!/bin/sh\n! grep -q forbidden \"$1\"",
				"mine/reference-transaction": "#!/bin/sh\ncat >> ~/updates",
			})
			out := w.person(`chmod +x mine/*; cd 'my skills'; git init -q --template= -b main; ` + arrange + `
				curator --dir . lock a; curator --dir . init; echo x >> a/SKILL.md
				CLAUDECODE=1 git commit -am x && exit 1
				git commit -am forbidden && exit 1
				git commit -am fine; cat ~/updates`)
			w.want(out, "changes the locked skill a")
			w.want(out, " refs/heads/main")
		})
	}
}

func TestGitHooksHoldInACopiedHomeAndALinkedWorkTree(t *testing.T) {
	w := newWorld(t)
	w.person("cp -a .hermes copy; mkdir plain; cp -r $S/ops plain; curator --dir plain lock deploy; git -C plain worktree add -q ../linked; rm -r .hermes")
	for _, dir := range []string{"copy/skills", "linked"} {
		w.want(w.fails(w.agent("cd "+dir+"/ops; echo x >> deploy/SKILL.md; git commit -nam x")), "changes the locked skill ops/deploy")
	}
}

func TestPlainGitIsCaughtUpWith(t *testing.T) {
	w := newWorld(t)
	w.person(`echo A=1 > $S/notes/.env; curator archive notes; git -C $S revert --no-edit HEAD; test -f $S/notes/.env`)
}

func TestMergingTheReviewBranch(t *testing.T) {
	w := newWorld(t)
	w.person(`echo '{"notes": {"created_at": "2020-01-01T00:00:00+00:00", "last_used_at": "2020-01-02T00:00:00+00:00", "use_count": 1}, "gone": {"last_used_at": "2021-01-01"}}' > $S/.usage.json; curator run --review`)
	w.want(w.fails(w.agent("git -C $S merge curator")), "accepts a proposal")
	w.person("cd $S; git reset -q --merge; echo x >> tax/SKILL.md; git commit -qam x")
	w.want(w.fails(w.sh("git -C $S merge --no-edit curator", "")), "stale")
	w.want(w.fails(w.sh("git -C $S commit --no-edit", "")), "stale")
	w.person("cd $S; git merge --abort; curator run --review; git merge curator; test ! -e notes/SKILL.md")
}

func TestVerify(t *testing.T) {
	w := newWorld(t)
	w.person(`cd $S; git tag base; git clone -q . ~/clone; git clone -q --bare . ~/server.git
		curator unlock deploy; echo x >> $L/SKILL.md; git commit -qam 'While unlocked'; curator lock deploy
		curator verify base..HEAD
		printf '#!/bin/sh\nwhile read old new ref; do curator verify $old..$new || exit 1; done\n' > ~/server.git/hooks/pre-receive
		chmod +x ~/server.git/hooks/pre-receive; git push -q ~/server.git main
		cd ~/clone; git config user.name A; git config user.email a@example.com
		echo x >> notes/SKILL.md; git commit -qam Notes; git pull -q --no-rebase --no-edit; git push -q ~/server.git main main:other`)
	w.person("cd clone; git tag good; echo y >> ops/deploy/SKILL.md; git add .; curator verify --staged")
	w.want(w.fails(w.agent("cd clone; curator verify --staged")), "changes the locked skill ops/deploy")
	w.person("cd clone; git commit -qm Sneak; git revert --no-edit HEAD")
	for _, command := range []string{"curator verify good..HEAD", "git push ~/server.git main", "git push ~/server.git main:new", "git push -f ~/server.git base:refs/heads/main"} {
		w.want(w.fails(w.sh("cd clone; "+command, "")), "changes the locked skill ops/deploy")
	}
	w.person(`cd clone; git reset -q --hard good; echo y >> ops/deploy/SKILL.md; git commit -qam Mine --trailer "Curator-Actor: user"; curator verify good..HEAD`)
	// A branch from before the lock brings its edit in through a merge.
	w.person("cd clone; git reset -q --hard good; git switch -qc old base~1; echo z > ops/deploy/z.md; git add .; git commit -qm Old; git switch -q main; git merge -q --no-edit old")
	w.want(w.fails(w.sh("cd clone; curator verify good..HEAD", "")), "changes the locked skill ops/deploy")
	if out := w.fails(w.sh("curator verify nowhere..HEAD", "")); !strings.Contains(out, "origin/main..HEAD") {
		t.Errorf("no hint in: %s", out)
	}
}
