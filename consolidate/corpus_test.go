package consolidate

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"curator/consolidate/judge/judgetest"
	"curator/internal/change"
	"curator/internal/change/mention"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/internal/testenv"
)

// pathLike is deliberately not the product's own reader of paths. That of an umbrella at the top has no slash.
var pathLike = regexp.MustCompile(`[\w.~-]*(?:/[\w.-]*\w)+|[\w-]+-kit\b`)

var relatedSkills = regexp.MustCompile(`related_skills:.*(?:\n +- .*)*`)

// livePaths counts the paths in a file that lead somewhere from one of its folders in the skill, from the library, or through the library's.
func livePaths(lib fs.FS, skill, file, content string) (count int) {
	for _, token := range pathLike.FindAllString(content, -1) {
		targets := []string{token}
		if _, inner, rooted := strings.Cut(token, "hermes/skills/"); rooted {
			targets = append(targets, inner)
		}
		for dir := file; dir != skill && token[0] != '/'; {
			dir = path.Dir(dir)
			targets = append(targets, path.Join(dir, token))
		}
		if slices.ContainsFunc(targets, func(target string) bool { _, err := fs.Stat(lib, target); return err == nil }) {
			count++
		}
	}
	return count
}

// words is a file less what a merge may rewrite: its paths, its related_skills, and the names that load a skill.
func words(content string) string {
	content = mention.RenameLoads(content, func(mention.Load, bool) mention.Load { return mention.Load{Name: "a/path"} })
	return pathLike.ReplaceAllString(relatedSkills.ReplaceAllString(content, ""), "")
}

func TestCorpusLosesNoFileAndNoPath(t *testing.T) {
	t.Parallel()
	at := library.Location{Dir: filepath.Join(t.TempDir(), "skills"), InHome: true}
	at.Home = filepath.Dir(at.Dir)
	if err := os.Rename(filepath.Join(testenv.Corpus(t), "personal-zh"), at.Dir); err != nil {
		t.Fatal(err)
	}
	// A third of the library keeps the test quick.
	others, _ := filepath.Glob(filepath.Join(at.Dir, "[d-ln-z]*"))
	for _, dir := range others {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	disk, before := os.DirFS(at.Dir), library.Load(library.Input{Location: at})
	contents, paths := files{}, map[string]int{}
	err := fs.WalkDir(disk, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || before.Owner(file) == nil {
			return err
		}
		data, err := fs.ReadFile(disk, file)
		_, body := skillmd.Cut(data)
		contents[file], paths[file] = string(data), livePaths(disk, before.Owner(file).Path, file, body)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	f := open(t, at)
	plan, requests := f.plan(judgetest.MergeAndFind())
	var landing, waiting Plan
	for _, p := range plan.Proposals {
		if p.Approval == change.Routine {
			landing.Proposals = append(landing.Proposals, p)
		} else {
			waiting.Proposals = append(waiting.Proposals, p)
		}
	}
	f.land(landing)
	f.propose(waiting)
	view, err := f.View()
	if err != nil {
		t.Fatal(err)
	}
	defer view.Close()
	if left := len(view.Library.Skills); left > len(before.Skills)*2/3 || len(requests) > len(before.Skills)/4 || len(plan.LeftAlone) > 0 {
		t.Errorf("%d skills are left after %d calls; left alone: %v", left, len(requests), plan.LeftAlone)
	}
	if _, again := f.plan(judgetest.MergeAll); len(again) > 0 {
		t.Errorf("a second run made %d calls", len(again))
	}
	for file, content := range contents {
		now := file
		owner := before.Owner(file).Path
		if removal, merged := view.State.Removed[owner]; merged {
			merge := change.Load(view.Store, removal.Commit)
			now = change.CopyNames(merge.Before, merge.After, change.Move{From: owner, To: removal.Copy})[file]
			_, was := skillmd.Cut([]byte(content))
			_, is := skillmd.Cut([]byte(f.read(now)))
			if words(is) != words(was) {
				t.Errorf("%s differs from %s in more than its paths", now, file)
			}
		}
		text := f.read(now)
		// An umbrella's own text may have moved behind its router.
		if own := "references/" + path.Base(owner) + ".md"; now == owner+"/SKILL.md" && strings.Contains(text, "- "+own) {
			text += f.read(owner + "/" + own)
		}
		if got := livePaths(disk, view.Library.Owner(now).Path, now, text); got < paths[file] {
			t.Errorf("%s had %d live paths, and %s has %d", file, paths[file], now, got)
		}
	}
}
