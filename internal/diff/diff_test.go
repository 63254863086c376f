package diff

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/testenv"
)

func side(path, content string) *Side { return Bytes(path, []byte(content)) }

func render(t *testing.T, opts Options, files ...File) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, files, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func randomText(rng *rand.Rand, from string) string {
	lines := slices.Collect(strings.Lines(from))
	if rng.IntN(10) == 0 {
		return ""
	}
	words := []string{"", "a", "b", "-- x", "++ y", "@@ z", "笔记", "crlf\r", `\ odd`}
	for range rng.IntN(5) + 1 {
		at := rng.IntN(len(lines) + 1)
		lines = slices.Delete(lines, at, min(at+rng.IntN(4), len(lines)))
		for range []int{0, 1, 3, 12, 30, 700}[rng.IntN(6)] {
			word := words[rng.IntN(len(words))]
			if rng.IntN(2) == 0 {
				word += fmt.Sprint(rng.IntN(1e6))
			}
			lines = slices.Insert(lines, at, word+"\n")
		}
	}
	s := strings.Join(lines, "")
	if rng.IntN(4) == 0 {
		s = strings.TrimSuffix(s, "\n")
	}
	return s
}

func TestGitAppliesRandomPatches(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(6, 1))
	names := []string{"plain.md", "with space.md", "笔记.md", `q"uote`, "tab\there", "new\nline", `back\slash`, "trailing "}
	before, want, executable := map[string]string{}, map[string]string{}, map[string]bool{}
	var files []File
	for i := range 300 {
		from := fmt.Sprintf("d%d/%s", i, names[rng.IntN(len(names))])
		to, a := from, randomText(rng, "")
		b := randomText(rng, a)
		if rng.IntN(4) == 0 {
			b = a
		}
		kind := rng.IntN(6)
		if kind == 2 || kind == 3 {
			to = fmt.Sprintf("e%d/%s", i, names[rng.IntN(len(names))])
		}
		f := File{Copy: kind == 3}
		if kind != 0 {
			f.Old, before[from] = side(from, a), a
		}
		if kind != 1 {
			f.New, want[to] = side(to, b), b
			if executable[to] = rng.IntN(5) == 0; executable[to] {
				f.New.Mode = 0o100755
			}
		}
		if f.Copy {
			want[from] = a
		}
		files = append(files, f)
	}
	dir := applyWithGit(t, before, files)
	found := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		found++
		name, _ := filepath.Rel(dir, path)
		data, _ := os.ReadFile(path)
		info, _ := entry.Info()
		if content, ok := want[name]; !ok || content != string(data) || executable[name] != (info.Mode()&0o100 != 0) {
			t.Errorf("%q differs after git apply", name)
		}
		return nil
	})
	if err != nil || found != len(want) {
		t.Fatalf("found %d files, want %d: %v", found, len(want), err)
	}
}

func applyWithGit(t *testing.T, before map[string]string, files []File) string {
	t.Helper()
	dir, patches := t.TempDir(), t.TempDir()
	testenv.Write(t, dir, before)
	testenv.Write(t, patches, map[string]string{"p": render(t, Options{}, files...)})
	if out := testenv.Git(t, dir, "apply", "-v", "--whitespace=nowarn", filepath.Join(patches, "p")); strings.Contains(out, "offset") {
		t.Errorf("a hunk header is wrong:\n%s", out)
	}
	return dir
}

func TestFileBecomesLink(t *testing.T) {
	t.Parallel()
	link := side("x", "target")
	link.Mode = 0o120000
	dir := applyWithGit(t, map[string]string{"x": "text\n"}, []File{{Old: side("x", "text\n"), New: link}})
	if target, err := os.Readlink(filepath.Join(dir, "x")); target != "target" {
		t.Errorf("got %q, %v", target, err)
	}
}

func TestLargeFiles(t *testing.T) {
	t.Parallel()
	var a, b strings.Builder
	for i := range 40000 {
		fmt.Fprintf(&a, "old line %d\n", i)
		fmt.Fprintf(&b, "new line %d\n", i)
	}
	ends := strings.NewReplacer("line 5\n", "five\n", "line 39990\n", "late\n").Replace(a.String())
	for after, want := range map[string]int{b.String(): 40000, ends: 2} {
		if added, removed := (Content{Hunks: Hunks(a.String(), after)}).Lines(); added != want || removed != want {
			t.Errorf("got +%d -%d, want %d of each", added, removed, want)
		}
	}
}

func TestTwoEditsInALongFileAreTwoSmallHunks(t *testing.T) {
	t.Parallel()
	for _, distinct := range []int{1, 7, 1500} {
		for _, added := range []int{1, 200} {
			var lines []string
			for i := range 1500 {
				lines = append(lines, fmt.Sprintf("row %d\n", i%distinct))
			}
			before := strings.Join(lines, "")
			lines[10] += strings.Repeat("early\n", added)
			lines[1490] += strings.Repeat("late\n", added)
			hunks := Hunks(before, strings.Join(lines, ""))
			want := added + 2*contextLines
			if len(hunks) != 2 || len(hunks[0].Lines) != want || len(hunks[1].Lines) != want {
				t.Errorf("%d distinct lines, %d added twice: got %d hunks", distinct, added, len(hunks))
			}
		}
	}
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	move := func(name string) File { return File{Old: side(name, name), New: side(".archive/"+name, name)} }
	got := render(t, Options{Terminal: true},
		move("ops/a/.hidden/x"), move("ops/a/SKILL.md"), move("ops/a/scripts/run.sh"), move("ops/b/SKILL.md"),
		File{Old: side("ops/b/SKILL.md", "b"), New: side("u/references/b/SOURCE.md", "b"), Copy: true},
		File{Old: side("crlf", "a\nb\n"), New: side("crlf", "a\r\nb\r\n")},
		File{Old: side("dos", "a\r\n"), New: side("dos", "\x1b[2Jb\r\n")},
		File{Old: side("same", "a"), New: side("same", "a")},
		File{New: side("png", "\x00")},
	)
	want := `moved ops/a/ → .archive/ops/a/ (3 files)
moved ops/b/SKILL.md → .archive/ops/b/SKILL.md
copied ops/b/SKILL.md → u/references/b/SOURCE.md
diff --git a/crlf b/crlf
only line endings changed: LF to CRLF
diff --git a/dos b/dos
--- a/dos
+++ b/dos
@@ -1 +1 @@
-a
+\x1b[2Jb
diff --git a/png b/png
new file mode 100644
index 0000000000000000000000000000000000000000..f76dd238ade08917e6712764a16a22005a50573d
Binary files /dev/null and b/png differ
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestColor(t *testing.T) {
	t.Parallel()
	if got := render(t, Options{Color: true}, File{New: side("x", "a\n")}); !strings.Contains(got, "\x1b[32m+a\x1b[m\n") {
		t.Errorf("got %q", got)
	}
}

func TestReadErrorNamesTheFile(t *testing.T) {
	t.Parallel()
	broken := &Side{Path: "a/x", Mode: modeFile, Read: func() ([]byte, error) { return nil, fs.ErrPermission }}
	if err := Write(&bytes.Buffer{}, []File{{New: broken}}, Options{}); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "a/x") {
		t.Errorf("got %v", err)
	}
}

func FuzzHunks(f *testing.F) {
	rng := rand.New(rand.NewPCG(6, 2))
	for range 100 {
		a := randomText(rng, "")
		f.Add(a, randomText(rng, a))
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		old, at := slices.Collect(strings.Lines(a)), 0
		var built []string
		for _, hunk := range Hunks(a, b) {
			built, at = append(built, old[at:hunk.Lines[0].Old-1]...), hunk.Lines[0].Old-1
			if len(built)+1 != hunk.Lines[0].New {
				t.Fatalf("%s starts at new line %d", hunk.Header(), len(built)+1)
			}
			for _, line := range hunk.Lines {
				if line.Op != Remove {
					built = append(built, line.Text)
				}
				if line.Op != Add {
					at++
				}
			}
		}
		if got := strings.Join(append(built, old[at:]...), ""); got != b {
			t.Fatalf("the hunks give %q, want %q", got, b)
		}
	})
}
