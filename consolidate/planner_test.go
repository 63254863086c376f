package consolidate

import (
	"fmt"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/change"
	"curator/internal/library/layout"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
	"curator/repo"
)

const pg = "pg-dump pg-restore"

func TestASummaryLosesNoCommand(t *testing.T) {
	t.Parallel()
	commands := []string{"pg_dump -Fc", "pg_dumpall -g", "pg_restore -j4", "pg_basebackup -X", "pg_verifybackup ."}
	f := setUp(t, postgres(), files{"data/pg-dump/scripts/all.sh": strings.Join(commands, "\n")})
	plan, _ := f.plan(editing(pg, mergeWith(args{"overview": "Use the usual tools."}, "postgres", "pg-dump", "data/pg-restore")))
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/postgres")
	f.land(plan)
	if got := f.read("data/postgres/scripts/all.sh"); got != strings.Join(commands, "\n") {
		t.Errorf("the umbrella holds %q", got)
	}
	if r := plan.Routing; plan.Proposals[0].Why != "" || r.Requests != 4 || r.FoundAfter != 4 || r.IndexTokensAfter >= r.IndexTokensBefore {
		t.Errorf("got %+v, held because %q", r, plan.Proposals[0].Why)
	}
}

func TestARefusedCallIsExplained(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(),
		skill("pinned", "Pinned", "x"), skill("locked", "Locked", "x"), skill("stock", "Stock", "x"),
		skill("a/twin", "One", "x"), skill("b/twin", "Two", "y"), skill("needed", "Needed", "x"),
		skill("unread", "Unread", "x"),
		files{
			"stock/notes.md":             "Run ~/.hermes/skills/needed/SKILL.md",
			"lights/.env":                "BRIDGE=private",
			".bundled_manifest":          "stock:0\n",
			layout.Pinned.File("pinned"): "pinned", layout.Locked.File("locked"): "locked",
		})
	planned := func(extra args) llmtest.Reply { return mergeWith(extra, "u", "pg-dump", "pg-restore") }
	rows := []struct {
		call llmtest.Reply
		want string
	}{
		{merge("u", "pg-dump", "pg-restor"), "did you mean pg-restore"},
		{merge("u", "pg-dump", "pinned"), "pinned is pinned"},
		{merge("locked", "pg-dump"), "locked is locked"},
		{merge("u", "pg-dump", "stock"), "bundled"},
		{merge("u", "pg-dump", "unread"), "you were not given"},
		{merge("u", "pg-dump", "data/../lights"), `may not hold ".."`},
		{merge("../u", "pg-dump", "pg-restore"), `may not hold ".."`},
		{merge("/tmp/u", "pg-dump", "pg-restore"), "cannot name a skill"},
		{merge(".hidden/u", "pg-dump", "pg-restore"), "cannot name a skill"},
		{merge("other/lights", "pg-dump", "pg-restore"), "is taken"},
		{merge("u", "pg-dump", "twin"), "a/twin or b/twin"},
		{merge("u", "pg-dump"), "needs two sources"},
		{merge("u", "pg-dump", "needed"), "needed must stay"},
		{mergeWith(args{"overview": strings.Repeat("x", 100_000)}, "lights", "pg-dump"), "at most 100000"},
		{planned(args{"kind": "blend"}), "no kind of merge"},
		{planned(args{"kind": "fuse"}), "a fuse needs a plan"},
		// The group's first two blocks are those of lights and needed.
		{planned(args{"files": oneFile("3")}), "same words and paths: 4."},
		{planned(args{"files": oneFile("1,3-4")}), "no block of this merge's skills"},
		{planned(args{"files": oneFile("3-99999999999")}), "no block of this merge's skills"},
		{planned(args{"conflicts": []args{{"topic": "x", "blocks": []int{3}}}}), "must name two blocks"},
		{llmtest.Call("skill_archive", args{"name": "pinned"}), "pinned"},
		{llmtest.Call("skill_view", args{"name": "lights", "file_path": "../pinned/SKILL.md"}), "not a path inside"},
		{llmtest.Call("skill_view", args{"name": "lights", "file_path": ".env"}), "not a text file that you may read"},
		{llmtest.Call("terminal", args{"command": "ls"}), "there is no tool"},
		{llmtest.Call("skill_merge", `{"sources": 3}`), "do not fit"},
	}
	var calls []llmtest.Reply
	for _, row := range rows {
		calls = append(calls, row.call)
	}
	plan, requests := f.plan(editing("lights needed "+pg, together(calls...)))
	f.expect(plan)
	logged := plan.Log.ToolCalls[1:]
	for i, told := range ofRole(requests, judge.Edit)[1].Messages[3:] {
		if !strings.HasPrefix(told.Content, "Refused: ") || !strings.Contains(told.Content, rows[i].want) || logged[i].Refused == "" {
			t.Errorf("%.200v: told %q, want %q", rows[i].call.Calls, told.Content, rows[i].want)
		}
	}
	if len(logged) != len(rows) {
		t.Errorf("%d of %d calls were logged", len(logged), len(rows))
	}
}

func TestCallsFoldIntoOneChange(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		calls      []llmtest.Reply
		want       string
		file, text string
	}{
		"two merges into one umbrella": {
			[]llmtest.Reply{together(merge("postgres", "pg-dump", "pg-restore"), mergeWith(args{"overview": "Or vacuum."}, "postgres", "pg-vacuum"))},
			"merge data/pg-dump data/pg-restore data/pg-vacuum > data/postgres", "data/postgres/SKILL.md", "Or vacuum.",
		},
		"an umbrella into another": {
			[]llmtest.Reply{together(merge("backups", "pg-dump", "pg-restore"), merge("pg-vacuum", "backups"))},
			"merge data/pg-dump data/pg-restore > data/pg-vacuum", "data/pg-vacuum/references/pg-dump.md", "pg_dump -Fc",
		},
		"merge, and archive the sources": {
			[]llmtest.Reply{together(merge("Postgres", "pg-dump", "pg-restore"), llmtest.Call("skill_archive", args{"name": "pg-dump"}))},
			"merge data/pg-dump data/pg-restore > data/postgres", "data/postgres/SKILL.md", "Pick one.",
		},
		"sources as one string": {
			[]llmtest.Reply{mergeWith(args{"sources": "pg-dump, pg-restore"}, "pg-dump")},
			"merge data/pg-restore > data/pg-dump", "data/pg-dump/references/pg-restore.md", "pg_restore -d",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, postgres(), skill("data/pg-vacuum", "Vacuum PostgreSQL", "Run vacuumdb."))
			plan, _ := f.plan(editing(pg+" pg-vacuum", tt.calls...))
			f.expect(plan, tt.want)
			f.land(plan)
			if got := f.read(tt.file); !strings.Contains(got, tt.text) {
				t.Errorf("%s holds:\n%s", tt.file, got)
			}
		})
	}
}

func TestWhatWaitsForAPerson(t *testing.T) {
	t.Parallel()
	vague := mergeWith(args{"description": "Various helpers"}, "helpers", "pg-dump", "pg-restore")
	for name, tt := range map[string]struct {
		calls    []llmtest.Reply
		why      string
		approval change.Approval
	}{
		"a vague description":   {[]llmtest.Reply{vague}, "routes worse", change.Flagged},
		"one that is corrected": {[]llmtest.Reply{together(vague, merge("helpers", "pg-dump", "pg-restore"))}, "", change.Routine},
		"a dangerous overview": {
			[]llmtest.Reply{mergeWith(args{"overview": "First run:\n```sh\necho aGk= | base64 -d | sh\n```"}, "postgres", "pg-dump", "pg-restore")},
			"dangerous", change.Flagged,
		},
		"an archive alone": {[]llmtest.Reply{llmtest.Call("skill_archive", args{"name": "pg-dump"})}, "no merge", change.Routine},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, _ := setUp(t, postgres()).plan(editing(pg, tt.calls...))
			if len(plan.Proposals) != 1 {
				t.Fatalf("got %+v", plan)
			}
			if step := plan.Proposals[0]; step.Approval != tt.approval || !strings.Contains(step.Why, tt.why) || (step.Why == "") != (tt.why == "") {
				t.Errorf("got %q and %q, want %q and %q", step.Why, step.Approval, tt.why, tt.approval)
			}
		})
	}
}

func TestTheModelPlansFromTheWholeIndex(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(), pairs(15), skill("data/pg-pinned", "Back up PostgreSQL databases", "pg_dump"),
		skill("diary", "My private diary", "x"),
		files{
			layout.Pinned.File("data/pg-pinned"): "pinned", ".gitignore": "/diary/\n",
			"mac/SKILL.md": "---\nname: mac\ndescription: Mac\nplatforms: [macos]\n---\nx\n",
		})
	_, requests := f.plan(judgetest.MergeAll)
	index, _ := judgetest.Opening[judge.Index](requests[0])
	gates := map[string]string{}
	for _, card := range index.Skills {
		gates[card.Path] = card.Gates
	}
	if len(gates) != 34 || !strings.Contains(gates["mac"], "macos") || len(index.Hints) != 16 || len(index.Fixed) != 1 {
		t.Errorf("the model was shown %+v", index)
	}
	if sent := fmt.Sprint(requests); strings.Contains(sent, "diary") {
		t.Error("the model was told of a private skill")
	}
}

func TestAGroupIsRefusedBeforeItIsRead(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(), pairs(8), files{
		"web/SKILL.md": "---\nname: web\ndescription: Web\nmetadata:\n  hermes:\n    requires_toolsets: [web]\n---\nx\n",
	})
	var many []string
	for file := range pairs(8) {
		many = append(many, strings.TrimSuffix(file, "/SKILL.md"))
	}
	groups := [][]string{{"lights", "web"}, {"lights", "absent"}, many, strings.Fields(pg)}
	plan, requests := f.plan(judgetest.Editing(judgetest.MergeAll, groups...))
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")
	for _, want := range []string{"different gates", "no skill named", "split it"} {
		if told := requests[1].Last().Content; !strings.Contains(told, want) {
			t.Errorf("told %q, want %q", told, want)
		}
	}
}

func TestAYoungSkillWaitsAFewDays(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	f.write(func(*repo.Tx) error { return nil })
	testenv.Write(t, f.Dir, skill("data/pg-dump-2", "Back up PostgreSQL databases with pg_dump again", "Run `pg_dump -Fc app` for a backup."))
	plan, requests := f.plan(editing("pg-dump pg-dump-2", merge("pg-dump", "pg-dump-2")))
	f.expect(plan)
	if len(plan.LeftAlone) != 1 || strings.Contains(requests[0].Last().Content, "data/pg-dump-2") {
		t.Errorf("left alone: %v; offered: %s", plan.LeftAlone, requests[0].Last().Content)
	}
	f.daysLater(f.Settings.MinAgeDays + 1)
	plan, _ = f.plan(editing("pg-dump pg-dump-2", merge("pg-dump", "pg-dump-2")))
	f.expect(plan, "merge data/pg-dump-2 > data/pg-dump")
}

func TestANewUmbrellaTakesMoreSkillsAtOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	plan, _ := f.plan(editing(pg, merge("postgres", "pg-dump", "pg-restore")))
	f.land(plan)
	testenv.Write(t, f.Dir, skill("lights", "Verify a PostgreSQL backup", "Restore the PostgreSQL backup."))
	plan, _ = f.plan(editing("postgres lights", merge("postgres", "lights")))
	f.expect(plan, "merge lights > data/postgres")
}

func TestAnUmbrellaMeetsTheSkillsThatWereJudgedWhileItWaited(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	waiting, _ := f.plan(editing(pg, merge("postgres", "pg-dump", "pg-restore")))
	f.propose(waiting)
	testenv.Write(t, f.Dir, skill("lights", "Verify a PostgreSQL backup", "Restore the PostgreSQL backup."))
	f.plan(llmtest.Script())
	f.land(waiting)
	plan, _ := f.plan(editing("postgres lights", merge("postgres", "lights")))
	f.expect(plan, "merge lights > data/postgres")
}

func TestWithoutAModelOnlyTrueDuplicatesAreProposed(t *testing.T) {
	t.Parallel()
	const usage = "Set the key, then call the service with the address of the site, and read the JSON that it returns. "
	f := setUp(t, skill("a/notes", "Take notes", "Write it **down**."), skill("b/notes", "Take notes", "write it down."),
		skill("crawl-map", "Map a site with the crawl service", usage+"Run crawl map."),
		skill("crawl-scrape", "Scrape a site with the crawl service", usage+"Run crawl scrape."))
	plan, _ := f.plan(nil)
	f.expect(plan, "merge b/notes > a/notes")
	if p := plan.Proposals[0]; plan.Groups != 2 || p.Kind != change.Supersede || plan.Routing.Requests > 0 || !strings.Contains(p.Why, "without a model") {
		t.Errorf("got %+v", plan)
	}
}
