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
	"curator/internal/library"
	"curator/internal/testenv"
)

// pathLike is deliberately not the product's own reader of paths.
var pathLike = regexp.MustCompile(`[\w.~-]*(?:/[\w.-]*\w)+`)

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

// words is a file less what a merge may rewrite: its paths and its related_skills.
func words(content string) string {
	return pathLike.ReplaceAllString(relatedSkills.ReplaceAllString(content, ""), "")
}

func TestCorpusLosesNoFileAndNoPath(t *testing.T) {
	t.Parallel()
	at := library.Location{Dir: filepath.Join(t.TempDir(), "skills"), InHome: true}
	at.Home = filepath.Dir(at.Dir)
	if err := os.Rename(filepath.Join(testenv.Corpus(t), "personal-zh"), at.Dir); err != nil {
		t.Fatal(err)
	}
	disk, before := os.DirFS(at.Dir), library.Load(library.Input{Location: at})
	contents, paths := files{}, map[string]int{}
	err := fs.WalkDir(disk, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || before.Owner(file) == nil {
			return err
		}
		data, err := fs.ReadFile(disk, file)
		contents[file], paths[file] = string(data), livePaths(disk, before.Owner(file).Path, file, string(data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	f := open(t, at)
	plan, requests := f.plan(judgetest.MergeAndRevise)
	f.land(plan)
	view, err := f.View()
	if err != nil {
		t.Fatal(err)
	}
	defer view.Close()
	if left := len(view.Library.Skills); left > len(before.Skills)/2 || len(requests) > 30 || len(plan.LeftAlone) > 0 {
		t.Errorf("%d skills are left after %d calls; left alone: %v", left, len(requests), plan.LeftAlone)
	}
	if _, again := f.plan(judgetest.MergeAndRevise); len(again) > 0 {
		t.Errorf("a second run made %d calls", len(again))
	}
	for file, content := range contents {
		now := file
		owner := before.Owner(file).Path
		if removal, merged := view.State.Removed[owner]; merged {
			now = removal.Copy + strings.Replace(strings.TrimPrefix(file, owner), "/SKILL.md", "/"+change.MergedFile, 1)
			if words(f.read(now)) != words(content) {
				t.Errorf("%s differs from %s in more than its paths", now, file)
			}
		}
		if got := livePaths(disk, view.Library.Owner(now).Path, now, f.read(now)); got < paths[file] {
			t.Errorf("%s had %d live paths, and %s has %d", file, paths[file], now, got)
		}
	}
}
