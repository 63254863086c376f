package scan

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
)

// maxFile is how much of one file, or of one archive's contents, is read. More is a finding.
const maxFile = 16 << 20

// File is a file to scan. Path is slash-separated and relative to the skill.
type File struct {
	Path string
	Data []byte
	// Link marks a symbolic link, whose Data is its target.
	Link bool
}

// Files scans files in memory.
func Files(files []File) Report {
	return each(len(files), func(i int) []Finding { return scanFile(files[i]) })
}

// Path scans a file, or all files under a folder whatever their names, except git's own.
// No ignore file is honoured and no link is followed. A file that cannot be read is a finding.
func Path(root string) (Report, error) {
	dir, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Report{}, err
	}
	var paths []string
	err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == dir:
			return err
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err != nil || entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
			paths = append(paths, name)
		}
		return nil
	})
	return each(len(paths), func(i int) []Finding {
		rel, _ := filepath.Rel(dir, paths[i])
		if rel == "." {
			rel = filepath.Base(root)
		}
		file, err := readFile(paths[i])
		file.Path = filepath.ToSlash(rel)
		if err != nil {
			return identify(file, []Finding{builtIn("unread-file", 1, "")})
		}
		return scanFile(file)
	}), err
}

func each(n int, scan func(i int) []Finding) Report {
	results := make([][]Finding, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { results[i] = scan(i); return nil })
	}
	_ = group.Wait()
	return NewReport(slices.Concat(results...))
}

func readFile(name string) (File, error) {
	if target, err := os.Readlink(name); err == nil {
		return File{Data: []byte(target), Link: true}, nil
	}
	data, err := regular.ReadStart(name, maxFile+1)
	return File{Data: data}, err
}

func scanFile(file File) []Finding {
	if !file.Link {
		return identify(file, scanBytes(file.Path, file.Data, 0))
	}
	target := strings.ReplaceAll(string(file.Data), `\`, "/")
	if path.IsAbs(target) || strings.Contains(target, ":") || !fs.ValidPath(path.Join(path.Dir(file.Path), target)) {
		return identify(file, []Finding{builtIn("escaping-link", 1, target)})
	}
	return nil
}

// identify keeps the heaviest finding of each rule on each line, and gives it its file and ID.
func identify(file File, findings []Finding) []Finding {
	if len(findings) == 0 {
		return nil
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return b.Severity.rank() - a.Severity.rank() })
	content, seen := sha256.Sum256(file.Data), map[string]bool{}
	var kept []Finding
	for _, f := range findings {
		id := sha256.Sum256(fmt.Appendf(nil, "%x %s %d", content, f.Rule, f.Line))
		// An accepted ID lets a finding through, so it is too long to forge a match for.
		f.File, f.ID = file.Path, hex.EncodeToString(id[:10])
		if f.matched == "" {
			f.matched = string(content[:])
		}
		if !seen[f.ID] {
			seen[f.ID], kept = true, append(kept, f)
		}
	}
	return kept
}

// scanBytes goes by content, never by extension, to decide what a file is.
func scanBytes(name string, data []byte, depth int) []Finding {
	var found []Finding
	if len(data) > maxFile {
		data, found = data[:maxFile], append(found, builtIn("unread-file", 1, ""))
	}
	begins := func(magics ...string) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
	}
	if !text.IsBinary(data) && !begins("\xff\xfe", "\xfe\xff") {
		return append(found, scanReadings(name, data, depth)...)
	}
	switch {
	case begins("\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm") ||
		path.Ext(name) == ".pyc" && !strings.Contains(name, "__pycache__/"):
		return append(found, builtIn("compiled-program", 1, ""))
	case path.Ext(name) == ".pyc":
		return append(found, builtIn("unread-file", 1, ""))
	case begins("PK\x03\x04"):
		return append(found, scanZip(data, depth)...)
	case begins("\x1f\x8b", "7z\xbc\xaf", "Rar!", "\xfd7zXZ", "BZh", "\x28\xb5\x2f\xfd"):
		return append(found, builtIn("unread-file", 1, ""))
	case begins("\xff\xfe", "\xfe\xff") || startsAsUTF16(data):
		found = append(found, scanReadings(name, data, depth)...)
	}
	// A NUL or a picture's header does not stop an interpreter from running the rest.
	return append(found, scanText(name, printableRuns(data), depth)...)
}

// startsAsUTF16 reports whether every other one of the first four bytes is a NUL.
func startsAsUTF16(data []byte) bool {
	isNUL := func(i int) bool { return data[i] == 0 }
	return len(data) >= 4 && isNUL(0) == isNUL(2) && isNUL(1) == isNUL(3) && isNUL(0) != isNUL(1)
}

func scanReadings(name string, data []byte, depth int) []Finding {
	var found []Finding
	for _, reading := range secrets.Readings(data) {
		// UTF-16 taken for UTF-8 is no text.
		if !strings.Contains(reading[:min(len(reading), 2)], "\x00") {
			found = append(found, scanText(name, reading, depth)...)
		}
	}
	return found
}

func scanZip(data []byte, depth int) []Finding {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil || depth > 0 {
		return []Finding{builtIn("unread-file", 1, "")}
	}
	var found []Finding
	budget := int64(maxFile)
	for _, member := range archive.File {
		const encrypted = 1
		if member.Flags&encrypted != 0 {
			return append(found, builtIn("encrypted-archive", 1, member.Name))
		}
		content, err := regular.ReadAtMost(member.Open, budget)
		budget -= int64(len(content))
		if err != nil || budget <= 0 {
			return append(found, builtIn("unread-file", 1, member.Name))
		}
		for _, f := range scanBytes(member.Name, content, depth+1) {
			f.Why += " (in " + text.Line(member.Name) + ")"
			found = append(found, f)
		}
	}
	return found
}

// printableRuns keeps the text in binary data, on the lines where it was.
func printableRuns(data []byte) string {
	const shortest = 8
	isUnprintable := func(r rune) bool { return r != '\t' && (r < ' ' || r > '~') }
	var out strings.Builder
	for line := range bytes.Lines(data) {
		for run := range bytes.FieldsFuncSeq(bytes.ReplaceAll(line, []byte{0}, nil), isUnprintable) {
			if len(run) >= shortest {
				out.Write(run)
				out.WriteByte(' ')
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}
