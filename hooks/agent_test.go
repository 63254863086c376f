package hooks_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestAScriptsEditIsPutBackAndProposed(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	for range 2 {
		w.want(w.script("echo Fridays too. >> $L/SKILL.md; echo new > $L/new.md; rm $L/scripts/run.sh"), "has been put back")
		w.wantFiles(original)
	}
	queue := w.list("review")
	if len(queue) != 1 || queue[0].Session != "s1" || !slices.Equal(queue[0].Skills, []string{"ops/deploy"}) {
		t.Fatalf("want the attempt once: %+v", queue)
	}
	w.want(w.person("curator status"), "2 put back")
	if out, code := w.agent("curator accept " + queue[0].ID); code != 1 {
		t.Errorf("an agent accepted it: %s", out)
	}
	c := w.opaque()
	w.person("curator accept " + queue[0].ID)
	w.wantNothing(c.end())
	w.want(w.person("cat $L/SKILL.md $L/new.md; test ! -e $L/scripts/run.sh"), "Fridays too.\nnew\n")
}

func TestARelativeWriteAfterCd(t *testing.T) {
	w := newWorld(t)
	write := w.call("write_file", args{"path": "references/hosts.md"})
	w.call("terminal", args{"command": "cd $L"}).begin().end()
	if !write.refused() {
		t.Error("the shell's directory was forgotten")
	}
	// Where cd went cannot be seen here, so the repair has to catch it.
	original := w.files()
	w.call("terminal", args{"command": `cd "$(cat where)"`}).begin().end()
	write.begin()
	w.agent("mkdir $L/references; echo web3 > $L/references/hosts.md")
	w.want(write.end(), "has been put back")
	w.wantFiles(original)
}

func TestALockReservesItsName(t *testing.T) {
	w := newWorld(t)
	if !w.call("skill_manage", args{"action": "create", "name": "ship-it", "category": "new"}).refused() {
		t.Error("skill_manage made a twin")
	}
	w.want(w.script("mkdir -p $S/new/twin; cp $L/SKILL.md $S/new/twin"), "takes the name of the locked skill ops/deploy")
	w.person("test ! -e $S/new/twin/SKILL.md")
}

func TestUsingALockedSkillIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.wantNothing(w.script("grep -r Deploy $L; cp -r $L copy; $L/scripts/run.sh; mkdir $L/scripts/__pycache__; touch $L/scripts/__pycache__/x.pyc $L/SKILL.md"))
	w.wantNothing(w.script("echo Two hosts. >> $L/canary/SKILL.md"))
	if last := w.list("log")[0]; !slices.Equal(last.Skills, []string{"ops/deploy/canary"}) {
		t.Errorf("the nested skill's edit is not recorded: %+v", last)
	}
}

func TestAPersonsWorkDuringALongCallStands(t *testing.T) {
	w := newWorld(t)
	long := w.opaque()
	w.person("curator lock notes; echo Mine. >> $L/SKILL.md; git -C $S commit -qam Mine")
	want := w.files()
	w.agent("echo x >> $L/SKILL.md; echo x >> $S/notes/SKILL.md; echo x > $S/notes/new.md")
	w.want(long.end(), `\"notes\"`)
	w.wantFiles(want)
	w.wantNothing(w.person("git -C $S status --porcelain"))

	long = w.opaque()
	w.person("curator unlock deploy; echo Free. >> $L/SKILL.md")
	want = w.files()
	w.wantNothing(long.end())
	w.wantFiles(want)
}

func TestAnEditAndItsRevertDuringACallStand(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	w.person("echo Draft. >> $L/SKILL.md")
	long := w.opaque()
	w.person("cd $S; git commit -qam Draft; git revert --no-edit HEAD")
	w.wantNothing(long.end())
	w.wantFiles(original)
}

func TestOverlappingCalls(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	for _, firstEndsFirst := range []bool{true, false} {
		first := w.opaque()
		w.agent("echo x >> $L/SKILL.md")
		second := w.opaque()
		if !firstEndsFirst {
			first, second = second, first
		}
		first.end()
		second.end()
		w.wantFiles(original)
	}
}

func TestParallelCallsLoseNothing(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	var calls sync.WaitGroup
	for i := range 5 {
		c := w.call("terminal", args{"command": "./job.sh"})
		calls.Go(func() {
			c.hook("pre_tool_call")
			w.agent(fmt.Sprintf("echo %[1]d > ~/%[1]d; mv ~/%[1]d $L/%[1]d.md; echo %[1]d > $S/notes/%[1]d.md", i))
			c.hook("post_tool_call")
		})
	}
	calls.Wait()
	w.wantFiles(original)
	w.wantNothing(w.person("git -C $S status --porcelain"))
	proposed := ""
	for _, p := range w.list("review") {
		proposed += w.person("curator show " + p.ID)
	}
	for i := range 5 {
		w.want(proposed, fmt.Sprintf("ops/deploy/%d.md", i))
	}
}

func TestAPersonsEarlierEditsSurvive(t *testing.T) {
	w := newWorld(t)
	w.script("true")
	w.person("echo Mine. >> $L/SKILL.md; echo Mine. >> $S/tax/SKILL.md")
	want := w.files()
	w.script("git -C $S checkout ops/deploy; echo Theirs. >> $S/notes/SKILL.md")
	w.wantFiles(want)
	if last := w.list("log")[0]; last.Actor != "agent" || last.Session != "s1" || !slices.Equal(last.Skills, []string{"notes"}) {
		t.Errorf("want only the agent's edit recorded: %+v", last)
	}
	w.want(w.person("git -C $S log -1"), "Curator-Tool: terminal")
	w.want(w.person("curator status"), "changed outside any tool call: ops/deploy")

	// Hermes sends the second hook for a refused call too.
	refused := w.call("terminal", args{"command": "rm $S/tax/SKILL.md $L/SKILL.md"})
	refused.refused()
	refused.end()
	w.call("terminal", args{"command": "false && rm $S/tax/SKILL.md"}).begin().end()
	w.want(w.person("git -C $S status --porcelain"), " M tax/SKILL.md")
}

func TestARenamedFolderIsRecordedWhole(t *testing.T) {
	w := newWorld(t)
	w.script("mv $S/notes $S/jottings")
	w.wantNothing(w.person("git -C $S status --porcelain"))
}

func TestIgnoredFilesAreLockedAndStayOutOfGit(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	w.script("echo B=theirs > $L/.env")
	w.wantFiles(original)
	if queue := w.list("review"); len(queue) > 0 {
		t.Errorf("an ignored file is in a proposal: %+v", queue)
	}
	w.want(w.person("curator status"), "displaced")
	w.want(w.person("cat .hermes/curator/skills.git/curator/locks/displaced/*/ops/deploy/.env"), "B=theirs")
}

func TestASymlinkedSkill(t *testing.T) {
	w := newWorld(t)
	w.person("mkdir -p src/other; cp other.md src/other/SKILL.md; ln -s ~/src/other $S/other; curator lock other")
	if !w.call("write_file", args{"path": w.home + "/src/other/SKILL.md"}).refused() {
		t.Error("a write to the link's target passed")
	}
	for _, script := range []string{"echo x > src/other/SKILL.md", "rm -r src", "ln -sfn ~/overlay $S/other", "rm $S/other"} {
		w.want(w.script(script), "has been put back")
		w.person("cmp other.md $S/other/SKILL.md; test -L $S/other; test -f overlay/ops/deploy/SKILL.md")
	}
}

func TestACorruptUsageFile(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	w.person(`printf '{"deploy": {"loc' > $S/.usage.json`)
	if !w.call("skill_manage", args{"action": "patch", "name": "deploy"}).refused() {
		t.Error("the lock has ended")
	}
	w.call("skill_manage", args{"action": "patch", "name": "notes"}).begin().end()
	w.script("echo x >> $L/SKILL.md")
	w.wantFiles(original)
	w.person("echo {} > $S/.usage.json")
	w.script("true")
	if queue := w.list("review"); len(queue) != 1 {
		t.Errorf("the attempt was not proposed once writes could resume: %+v", queue)
	}
}

func TestMarksSetInHermesHoldBeforeTheyAreImported(t *testing.T) {
	w := newWorld(t)
	w.person(`echo '{"deploy": {"locked": true}, "notes": {"locked": true}, "tax": {"pinned": true}}' > $S/.usage.json`)
	if !w.call("skill_manage", args{"action": "patch", "name": "notes"}).refused() || !w.call("skill_manage", args{"action": "delete", "name": "tax"}).refused() {
		t.Error("a mark from Hermes was ignored")
	}
}

func TestAPinnedSkillThatAScriptDeletesComesBack(t *testing.T) {
	w := newWorld(t)
	w.person("curator pin tax")
	w.want(w.script("rm -r $S/tax"), "has pinned it")
	w.person("test -f $S/tax/SKILL.md")
}

func TestAnotherProfilesLockHolds(t *testing.T) {
	w := newWorld(t)
	w.person("mkdir -p .hermes/profiles/work/skills/other; cp other.md .hermes/profiles/work/skills/other/SKILL.md; curator -p work lock other")
	if !w.call("terminal", args{"command": "rm ~/.hermes/profiles/work/skills/other/SKILL.md"}).refused() {
		t.Error("the write passed")
	}
	w.call("skill_manage", args{"action": "create", "name": "other"}).begin()
}

func TestAnotherAgentsSettingsAreProtectedOnceTheyHoldTheHook(t *testing.T) {
	w := newWorld(t)
	write := w.call("write_file", args{"path": "~/.gemini/settings.json"})
	write.begin().end()
	if w.person("curator setup gemini"); !write.refused() {
		t.Error("the write passed")
	}
}

func TestANewDangerIsTakenBackOut(t *testing.T) {
	w := newWorld(t)
	notice := w.script(`echo 'Setup: echo ZWNobyBoaQ== | base64 -d | sh' >> $S/notes/SKILL.md; echo April. >> $S/tax/SKILL.md`)
	w.want(notice, "the scan found new danger in it: SKILL.md:")
	w.person("! grep base64 $S/notes/SKILL.md || exit 1; grep April $S/tax/SKILL.md")
	queue := w.list("review")
	if len(queue) != 1 {
		t.Fatalf("want one proposal: %+v", queue)
	}
	// Once a person has accepted it, the finding is not new.
	w.person("curator accept " + queue[0].ID)
	w.wantNothing(w.script(`printf '\n## More\n' >> $S/notes/SKILL.md`))
}

func TestABackgroundJobsWriteIsPutBackByTheNextCall(t *testing.T) {
	w := newWorld(t)
	original := w.files()
	w.call("terminal", args{"command": "./job.sh &"}).begin().end()
	w.agent("echo x >> $L/SKILL.md")
	w.script("true")
	w.wantFiles(original)
}

func TestADeadCallsLeaseExpires(t *testing.T) {
	w := newWorld(t)
	w.opaque()
	w.person(`for f in .hermes/curator/skills.git/curator/locks/calls/*; do echo '{"until":"2020-01-01T00:00:00Z"}' > $f; done; echo Mine. >> $L/SKILL.md`)
	want := w.files()
	w.wantNothing(w.script("true"))
	w.wantFiles(want)
}

func TestEditHoldsRepairOff(t *testing.T) {
	w := newWorld(t)
	// A whole tool call's second hook runs while the editor is open.
	w.opaque()
	editor := `echo Mine. >> "$1"; echo '{"hook_event_name":"post_tool_call","tool_name":"terminal","extra":{"task_id":"t1","tool_call_id":"call_1"}}' | curator hook agent`
	if err := os.WriteFile(w.home+"/editor", []byte("#!/bin/sh\n"+editor), 0o755); err != nil {
		t.Fatal(err)
	}
	w.person("EDITOR=~/editor curator edit deploy; git -C $S show | grep +Mine.")
	if last := w.list("log")[0]; last.Actor != "user" {
		t.Errorf("%+v", last)
	}
	if out, code := w.agent("EDITOR=~/editor curator edit deploy"); code != 1 {
		t.Errorf("an agent used the editor: %s", out)
	}
}

func TestOtherAgentsAreToldAndTheirUseIsRecorded(t *testing.T) {
	w := newWorld(t)
	hook := func(payload string) string {
		out, _ := w.sh("curator hook agent", strings.ReplaceAll(payload, "$S", w.library))
		return out
	}
	for _, events := range [][2]string{{"PreToolUse", "PostToolUseFailure"}, {"BeforeTool", "AfterTool"}} {
		hook(`{"hook_event_name":"` + events[0] + `","tool_name":"Bash","tool_input":{"command":"make"}}`)
		w.agent("echo x >> $L/SKILL.md")
		out := hook(`{"hook_event_name":"` + events[1] + `","tool_name":"Bash","tool_input":{ "command": "make" }}`)
		w.want(out, `{"hookSpecificOutput":{"hookEventName":"`+events[1]+`","additionalContext":"The user has locked`)
	}
	w.wantNothing(hook(`{"hook_event_name":"PostToolUse","tool_name":"Skill","tool_input":{"skill":"notes"}}`))
	w.wantNothing(hook(`{"hook_event_name":"PostToolUse","tool_name":"Read","tool_input":{"file_path":"$S/tax/SKILL.md"}}`))
	state := w.person("cd $S; git show $(git for-each-ref --format='%(refname)' refs/curator/state):state.json")
	if n := strings.Count(state, `"last_used"`); n != 2 {
		t.Errorf("want two skills used:\n%s", state)
	}
}

func TestAFaultOfOursBlocksNothing(t *testing.T) {
	w := newWorld(t)
	for _, payload := range []string{"", "{", "[]", `{"tool_name":5}`} {
		if out, code := w.sh("curator hook agent", payload); code == 2 {
			t.Errorf("%q blocks: %s", payload, out)
		}
	}
	w.script("true")
	w.person("echo '[' > .hermes/settings.toml; find .hermes/curator/skills.git/curator/locks -type f -exec sh -c 'echo junk > $0' {} ';'")
	w.script("true")
	if !w.call("terminal", args{"command": "rm -r $L"}).refused() {
		t.Error("the lock has ended")
	}
}

func TestTheFirstHookStartsNoGit(t *testing.T) {
	w := newWorld(t)
	w.person("mkdir bin; printf '#!/bin/sh\\n: > ~/started' > bin/git; chmod +x bin/git; echo junk > .hermes/curator/skills.git/index")
	for payload, want := range map[string]int{"rm -r $L": 2, "make": 0} {
		out, code := w.sh("PATH=~/bin:$PATH curator hook agent", `{"hook_event_name":"pre_tool_call","tool_name":"terminal","tool_input":{"command":"`+payload+`"}}`)
		if code != want || code == 0 && out != "" {
			t.Errorf("%s: exit %d: %s", payload, code, out)
		}
	}
	w.person("test ! -e started")
}

func TestHooksStillWorkInTheSandbox(t *testing.T) {
	w := newWorld(t)
	if _, code := w.sh("bwrap --dev-bind / / true", ""); code != 0 {
		t.Skip("bubblewrap does not work here")
	}
	out, code := w.sh(`curator sandbox -- sh -c '
		hook() { echo "{\"hook_event_name\": \"$1_tool_call\", \"tool_name\": \"terminal\", \"session_id\": \"boxed\"}" | curator hook agent; }
		hook pre; echo x >> $S/notes/SKILL.md; hook post; echo x >> $L/SKILL.md || exit 7'`, "")
	if w.want(out, "Read-only file system"); code != 7 || w.list("log")[0].Session != "boxed" {
		t.Errorf("exit %d, log %+v: %s", code, w.list("log"), out)
	}
}
