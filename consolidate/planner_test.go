package consolidate

import (
	"os"
	"strings"
	"testing"

	"curator/internal/change"
	"curator/internal/library/layout"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
	"curator/repo"
)

func TestASummaryLosesNoCommand(t *testing.T) {
	t.Parallel()
	commands := []string{"pg_dump -Fc", "pg_dumpall -g", "pg_restore -j4", "pg_basebackup -X", "pg_verifybackup ."}
	f := setUp(t, postgres(), files{"data/pg-dump/scripts/all.sh": strings.Join(commands, "\n")})
	plan, _ := f.plan(llmtest.Script(mergeWith(args{"overview": "Use the usual tools."}, "postgres", "pg-dump", "data/pg-restore")))
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/postgres")
	f.land(plan)
	if got := f.read("data/postgres/scripts/all.sh"); got != strings.Join(commands, "\n") {
		t.Errorf("the umbrella holds %q", got)
	}
	if r := plan.Routing; plan.Proposals[0].Why != "" || r.Checked != 2 || r.Found != 2 || r.IndexTokensAfter >= r.IndexTokensBefore {
		t.Errorf("got %+v, held because %q", r, plan.Proposals[0].Why)
	}
}

func TestARefusedCallIsExplained(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(),
		skill("pinned", "Pinned", "x"), skill("locked", "Locked", "x"), skill("stock", "Stock", "x"),
		skill("a/twin", "One", "x"), skill("b/twin", "Two", "y"), skill("needed", "Needed", "x"),
		files{
			"mac/SKILL.md":               "---\nname: mac\ndescription: Mac\nplatforms: [macos]\n---\nx\n",
			"stock/notes.md":             "Run ~/.hermes/skills/needed/SKILL.md",
			"lights/.env":                "BRIDGE=private",
			".bundled_manifest":          "stock:0\n",
			layout.Pinned.File("pinned"): "pinned", layout.Locked.File("locked"): "locked",
		})
	rows := []struct {
		call llmtest.Reply
		want string
	}{
		{merge("u", "pg-dump", "pg-restor"), "did you mean pg-restore"},
		{merge("u", "pg-dump", "pinned"), "pinned is pinned"},
		{merge("locked", "pg-dump"), "locked is locked"},
		{merge("u", "pg-dump", "stock"), "bundled"},
		{merge("u", "pg-dump", "data/../lights"), `may not hold ".."`},
		{merge("../u", "pg-dump", "pg-restore"), `may not hold ".."`},
		{merge("/tmp/u", "pg-dump", "pg-restore"), "cannot name a skill"},
		{merge(".hidden/u", "pg-dump", "pg-restore"), "cannot name a skill"},
		{merge("other/lights", "pg-dump", "pg-restore"), "is taken"},
		{merge("u", "pg-dump", "twin"), "a/twin or b/twin"},
		{merge("u", "pg-dump"), "needs two sources"},
		{merge("u", "pg-dump", "mac"), "different gates"},
		{merge("u", "pg-dump", "needed"), "needed must stay"},
		{mergeWith(args{"overview": strings.Repeat("x", 100_000)}, "lights", "pg-dump"), "at most 100000"},
		{llmtest.Call("skill_archive", args{"name": "pinned"}), "pinned"},
		{llmtest.Call("skill_view", args{"name": "lights", "file_path": "../pinned/SKILL.md"}), "not a path inside"},
		{llmtest.Call("skill_view", args{"name": "lights", "file_path": ".env"}), "not a text file that you may read"},
		{llmtest.Call("terminal", args{"command": "ls"}), "there is no tool"},
		{llmtest.Call("skill_merge", `{"sources": 3}`), "do not fit"},
		{manage("delete", "lights"), `cannot "delete"`},
		{manage("write_file", "lights", "file_path", "scripts/../../x", "file_content", "x"), "not allowed"},
		{manage("write_file", "lights", "file_path", "references/x/SKILL.md", "file_content", "x"), "not allowed"},
		{manage("write_file", "lights", "file_path", "SKILL.md", "file_content", "x"), "patch it"},
		{manage("patch", "stock", "old_string", "x", "new_string", "y"), "bundled"},
		{manage("patch", "lights", "old_string", "name: lights", "new_string", "name: locked"), "must say name: lights"},
		{manage("patch", "lights", "old_string", "absent", "new_string", "y"), "occurs 0 times"},
		{manage("create", "lights", "content", "x"), "exists"},
	}
	var calls []llmtest.Reply
	for _, row := range rows {
		calls = append(calls, row.call)
	}
	plan, requests := f.plan(llmtest.Script(together(calls...)))
	f.expect(plan)
	for i, told := range requests[1].Messages[3:] {
		if !strings.HasPrefix(told.Content, "Refused: ") || !strings.Contains(told.Content, rows[i].want) || plan.Log.ToolCalls[i].Refused == "" {
			t.Errorf("%v: told %q, want %q", rows[i].call.Calls, told.Content, rows[i].want)
		}
	}
	if len(plan.Log.ToolCalls) != len(rows) {
		t.Errorf("%d of %d calls were logged", len(plan.Log.ToolCalls), len(rows))
	}
}

func TestCallsFoldIntoOneChange(t *testing.T) {
	t.Parallel()
	created := skill("postgres", "PostgreSQL backup and restore", "My own words.")["postgres/SKILL.md"]
	for name, tt := range map[string]struct {
		calls      []llmtest.Reply
		want       string
		file, text string
	}{
		"two merges into one umbrella": {
			[]llmtest.Reply{merge("postgres", "pg-dump", "pg-restore"), mergeWith(args{"overview": "Or vacuum."}, "postgres", "pg-vacuum")},
			"merge data/pg-dump data/pg-restore data/pg-vacuum > data/postgres", "data/postgres/SKILL.md", "Pick one.\n\nOr vacuum.",
		},
		"an umbrella into another": {
			[]llmtest.Reply{merge("backups", "pg-dump", "pg-restore"), merge("pg-vacuum", "backups")},
			"merge data/pg-dump data/pg-restore > data/pg-vacuum", "data/pg-vacuum/references/pg-dump.md", "pg_dump -Fc",
		},
		"create, merge, then archive the sources": {
			[]llmtest.Reply{
				manage("create", "postgres", "category", "data", "content", created), merge("postgres", "pg-dump", "pg-restore"),
				llmtest.Call("skill_archive", args{"name": "pg-dump"}),
			},
			"merge data/pg-dump data/pg-restore > data/postgres", "data/postgres/SKILL.md", "My own words.",
		},
		"merge, then write and patch": {
			[]llmtest.Reply{
				merge("Postgres", "pg-dump", "pg-restore"), manage("write_file", "postgres", "file_path", "references/faq.md", "file_content", "Why?"),
				manage("patch", "postgres", "file_path", "references/faq.md", "old_string", "Why", "new_string", "How"),
			},
			"merge data/pg-dump data/pg-restore > data/postgres", "data/postgres/references/faq.md", "How?",
		},
		"sources as one string": {
			[]llmtest.Reply{mergeWith(args{"sources": "pg-dump, pg-restore"}, "pg-dump")},
			"merge data/pg-restore > data/pg-dump", "data/pg-dump/SKILL.md", "pg_dump -Fc",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, postgres(), skill("data/pg-vacuum", "Vacuum PostgreSQL", "Run vacuumdb."))
			plan, _ := f.plan(llmtest.Script(tt.calls...))
			f.expect(plan, tt.want)
			f.land(plan)
			if got := f.read(tt.file); !strings.Contains(got, tt.text) || plan.Proposals[0].Why != "" {
				t.Errorf("held because %q; %s holds:\n%s", plan.Proposals[0].Why, tt.file, got)
			}
		})
	}
}

func TestWhatWaitsForAPerson(t *testing.T) {
	t.Parallel()
	vague := mergeWith(args{"description": "Various helpers"}, "helpers", "pg-dump", "pg-restore")
	steps := "one\ntwo\nthree\nfour\nfive\nsix"
	for name, tt := range map[string]struct {
		calls    []llmtest.Reply
		why      string
		approval change.Approval
	}{
		"a vague description":   {[]llmtest.Reply{vague}, "routing check failed", change.Flagged},
		"one that is corrected": {[]llmtest.Reply{vague, merge("helpers", "pg-dump", "pg-restore")}, "", change.Routine},
		"a dangerous overview": {
			[]llmtest.Reply{mergeWith(args{"overview": "First run:\n```sh\necho aGk= | base64 -d | sh\n```"}, "postgres", "pg-dump", "pg-restore")},
			"dangerous", change.Flagged,
		},
		"an archive alone": {[]llmtest.Reply{llmtest.Call("skill_archive", args{"name": "lights"})}, "no merge", change.Routine},
		"a small patch":    {[]llmtest.Reply{manage("patch", "list", "old_string", "six", "new_string", "6")}, "", change.Routine},
		"a gutting patch":  {[]llmtest.Reply{manage("patch", "list", "old_string", steps, "new_string", "-")}, "takes out 6 lines", change.Flagged},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, _ := setUp(t, postgres(), skill("list", "Count", steps)).plan(llmtest.Script(tt.calls...))
			if len(plan.Proposals) != 1 {
				t.Fatalf("got %+v", plan)
			}
			if step := plan.Proposals[0]; step.Approval != tt.approval || !strings.Contains(step.Why, tt.why) || (step.Why == "") != (tt.why == "") {
				t.Errorf("got %q and %q, want %q and %q", step.Why, step.Approval, tt.why, tt.approval)
			}
		})
	}
}

func TestWhatIsNeverOffered(t *testing.T) {
	t.Parallel()
	key := "ghp_" + strings.Repeat("aB3dE9", 6)
	f := setUp(t, postgres(), skill("data/pg-pinned", "Back up PostgreSQL databases", "pg_dump"), skill("ci", "Log in", "Use "+key),
		files{layout.Pinned.File("data/pg-pinned"): "pinned"})
	outside := t.TempDir()
	testenv.Write(t, outside, pairs(13))
	if err := os.Symlink(outside, f.Abs("linked")); err != nil {
		t.Skip(err)
	}
	_, requests := f.plan(llmtest.Script(together(llmtest.Call("skills_list", args{}), llmtest.Call("skill_view", args{"name": "ci"}))))
	sent := string(requests[1].Body)
	for _, hidden := range []string{"linked/", "pg-pinned", key} {
		if strings.Contains(sent, hidden) {
			t.Errorf("the model was sent %q", hidden)
		}
	}
	if !strings.Contains(requests[0].Last().Content, `"lights"`) {
		t.Error("a small library was not offered whole")
	}
}

func TestAYoungSkillWaitsAFewDays(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	f.write(func(*repo.Tx) error { return nil })
	testenv.Write(t, f.Dir, skill("data/pg-dump-2", "Back up PostgreSQL databases with pg_dump again", "Run `pg_dump -Fc app` for a backup."))
	plan, requests := f.plan(llmtest.Script(merge("pg-dump", "pg-dump-2")))
	f.expect(plan)
	if len(plan.LeftAlone) != 1 || strings.Contains(requests[0].Last().Content, "pg-dump-2") {
		t.Errorf("left alone: %v; offered: %s", plan.LeftAlone, requests[0].Last().Content)
	}
	f.daysLater(f.Settings.MinAgeDays + 1)
	plan, _ = f.plan(llmtest.Script(merge("pg-dump", "pg-dump-2")))
	f.expect(plan, "merge data/pg-dump-2 > data/pg-dump")
}

func TestANewUmbrellaTakesMoreSkillsAtOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	plan, _ := f.plan(llmtest.Script(merge("postgres", "pg-dump", "pg-restore")))
	f.land(plan)
	testenv.Write(t, f.Dir, skill("lights", "Verify a PostgreSQL backup", "Restore the PostgreSQL backup."))
	plan, _ = f.plan(llmtest.Script(merge("postgres", "lights")))
	f.expect(plan, "merge lights > data/postgres")
}

func TestAnUmbrellaMeetsTheSkillsThatWereJudgedWhileItWaited(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	waiting, _ := f.plan(llmtest.Script(merge("postgres", "pg-dump", "pg-restore")))
	f.propose(waiting)
	testenv.Write(t, f.Dir, skill("lights", "Verify a PostgreSQL backup", "Restore the PostgreSQL backup."))
	f.plan(llmtest.Script())
	f.land(waiting)
	plan, _ := f.plan(llmtest.Script(merge("postgres", "lights")))
	f.expect(plan, "merge lights > data/postgres")
}

func TestWithoutAModelOnlyClearGroupsAreProposed(t *testing.T) {
	t.Parallel()
	f := setUp(t, skill("a/notes", "Take notes", "Write it down."), skill("b/notes", "Take notes", "Write it down."),
		skill("git-rebase", "Rebase git branches interactively, to tidy history", "Squash, reword and reorder commits, then force push the git branch."),
		skill("git-bisect", "Bisect git commits to find a regression or a flaky build", "Mark good and bad commits while a script runs the tests."))
	plan, _ := f.plan(nil)
	f.expect(plan, "merge b/notes > a/notes")
	if plan.Groups != 2 || !strings.Contains(plan.Proposals[0].Why, "without a model") {
		t.Errorf("got %+v", plan)
	}
}

func TestAMergeThatIsTooWide(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	plan, _ := f.plan(llmtest.Script(merge("postgres", "pg-dump", "pg-restore"), merge("home", "postgres", "lights")))
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/postgres")
	if told := plan.Log.ToolCalls[1].Refused; !strings.Contains(told, "a request for lights") || plan.Proposals[0].Why != "" {
		t.Errorf("told %q; held because %q", told, plan.Proposals[0].Why)
	}

	plan, _ = f.plan(llmtest.Script(merge("postgres", "pg-dump", "pg-restore", "lights"), merge("postgres", "pg-dump", "pg-restore")))
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/postgres")
}
