package overlap

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"curator/internal/skillmd"
	"curator/internal/testenv"
)

func skill(at, description, body string) Skill {
	return Skill{Path: at, Name: path.Base(at), Content: at, Doc: skillmd.Doc{Description: description, Body: body}}
}

func sample() []Skill {
	return []Skill{
		skill("pg-dump-nightly", "Back up PostgreSQL with pg_dump every night", "Run pg_dump on each database and upload the backup."),
		skill("pg-dump-weekly", "Back up PostgreSQL with pg_dump every week", "Run pg_dump on each database and keep the backup."),
		skill("fapiao", "整理每月发票并生成报销单", "扫描发票，核对金额，填写报销单。"),
		skill("baoxiao", "核对发票金额，提交报销单", "收集发票，核对金额，提交报销单给财务。"),
		skill("lights", "Dim the living room lights", "Call the bridge with a scene."),
		skill("tianqi", "查询明天的天气预报", "调用气象接口。"),
	}
}

func members(groups []Group) []string {
	var lines []string
	for _, g := range groups {
		lines = append(lines, strings.Join(slices.Sorted(slices.Values(g.Skills)), " "))
	}
	slices.Sort(lines)
	return lines
}

func expect(t *testing.T, groups []Group, want ...string) {
	t.Helper()
	if got := members(groups); !slices.Equal(got, want) {
		t.Errorf("got groups %q, want %q", got, want)
	}
}

func TestChineseGroupsAsEnglishDoes(t *testing.T) {
	result := Find(sample())
	expect(t, result.Groups, "baoxiao fapiao", "pg-dump-nightly pg-dump-weekly")
	if why := fmt.Sprint(result.Groups); !strings.Contains(why, "报销单") || !strings.Contains(why, "dump") {
		t.Errorf("the reasons lack the shared words: %s", why)
	}
}

func TestATemplateIsNoOverlap(t *testing.T) {
	var skills []Skill
	for i, subject := range strings.Fields("tides sourdough chess invoices bicycles orchids telescopes violins") {
		body := fmt.Sprintf("Generated on 2026-01-0%d from scripts/%s.py\n## Rollback\nRevert the commit, restart the service, notify the owner.\n", i, subject)
		skills = append(skills, skill(subject, subject, body))
	}
	expect(t, Find(skills).Groups)
}

func TestClassesStayApart(t *testing.T) {
	skills := sample()
	skills[0].Class = "macos"
	expect(t, Find(skills).Groups, "baoxiao fapiao")
}

func TestIdenticalCopiesAreOneGroupHoweverMany(t *testing.T) {
	skills := sample()[4:]
	for i := range 3 * maxPosting {
		twin := skill(fmt.Sprintf("copy%d/notes", i), "Take notes", "Write it down.")
		twin.Content = "same"
		skills = append(skills, twin)
	}
	groups := Find(skills).Groups
	if len(groups) != 1 || groups[0].Kind != Duplicate || groups[0].Score != 1 || len(groups[0].Skills) != 3*maxPosting {
		t.Errorf("got %+v", groups)
	}
}

func TestAnArchivedSkillIsOnlyALookAlike(t *testing.T) {
	skills := sample()
	skills[0].Path, skills[0].Archived = ".archive/pg-dump-nightly", true
	result := Find(skills)
	expect(t, result.Groups, "baoxiao fapiao")
	if len(result.LookAlikes) != 1 || !slices.Equal(result.LookAlikes[0].Skills, []string{"pg-dump-weekly", ".archive/pg-dump-nightly"}) {
		t.Errorf("got look-alikes %+v", result.LookAlikes)
	}
}

func TestEmptySkillsDoNotOverlap(t *testing.T) {
	expect(t, Find(nil).Groups)
	expect(t, Find([]Skill{skill("a", "", ""), skill("b", "", "")}).Groups)
}

func read(t *testing.T, dir string) []Skill {
	var skills []Skill
	root := os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != skillmd.FileName {
			return err
		}
		data, err := fs.ReadFile(root, file)
		skills = append(skills, Skill{Path: path.Dir(file), Name: path.Base(path.Dir(file)), Doc: skillmd.Parse(data)})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return skills
}

// The overlaps, real and false, that the corpus's own notes name.
func TestCorpus(t *testing.T) {
	corpus := testenv.Corpus(t)
	skills := read(t, filepath.Join(corpus, "personal-zh"))
	personal := Find(skills)
	groups := slices.Concat(personal.Groups, Find(read(t, filepath.Join(corpus, "hermes-bundled"))).Groups)
	most := func(pattern string) int {
		best := 0
		for _, g := range groups {
			best = max(best, len(slices.DeleteFunc(slices.Clone(g.Skills), func(p string) bool {
				matches, _ := path.Match(pattern, path.Base(p))
				return !matches
			})))
		}
		return best
	}
	for pattern, want := range map[string]int{"*wechat*": 5, "toutiao-*": 2, "lossless-claw-*": 2, "hermes-intelligence-*": 2, "kanban-*": 6, "github-*": 5} {
		if got := most(pattern); got < want {
			t.Errorf("%s: at most %d share a group, want %d", pattern, got, want)
		}
	}
	if got := most("*-experts"); got > 4 {
		t.Errorf("%d of the *-experts share a group, on their naming pattern", got)
	}
	for _, g := range personal.Groups {
		if slices.Contains(g.Skills, "expert-legal") && slices.Contains(g.Skills, "expert-energy-system") || len(g.Skills) > maxGroup {
			t.Errorf("a group with no one subject: %v", g.Skills)
		}
	}
	for _, g := range personal.Sure() {
		if slices.Contains(g.Skills, "gifs") {
			t.Errorf("placeholders are a clear group, on their template: %v", g.Skills)
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(skills), reflect.Swapper(skills))
	if !reflect.DeepEqual(personal.Groups, Find(skills).Groups) {
		t.Error("the result depends on the order of the skills")
	}
}
