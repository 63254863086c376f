package install

import (
	"slices"
	"strings"
	"sync"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/install/hub"
	"curator/internal/library/layout"
	"curator/internal/scan"
)

// Refused puts some parts of an incoming tree through the gate that an install passes. It returns the findings
// that stop each part, with library paths. A remote is a community source, whose cautions its people have forced.
//
// The archive is scanned too, since an agent can restore from it. Text that is here already is no new danger,
// in the same skill or in one that moves or is merged; but text that is only archived here is, once it goes live.
func Refused(before, after gitstore.Tree, parts, accepted []string) map[string][]scan.Finding {
	leaving := func(archived bool) func() scan.Report {
		return sync.OnceValue(func() scan.Report {
			var files []scan.File
			for _, part := range parts {
				if layout.IsArchived(part) == archived && len(filesOfPart(after, part)) == 0 {
					files = append(files, scanFiles(before, part, filesOfPart(before, part))...)
				}
			}
			return scan.Files(files)
		})
	}
	leavingLive, leavingArchive := leaving(false), leaving(true)
	refused := map[string][]scan.Finding{}
	for _, part := range parts {
		report := scanPart(after, part).Accepting(accepted)
		if report.Verdict == scan.Dangerous {
			report = report.Since(scanPart(before, part)).Since(leavingLive())
		}
		if report.Verdict == scan.Dangerous && layout.IsArchived(part) {
			report = report.Since(leavingArchive())
		}
		if hub.Community.Allows(report.Verdict, true) {
			continue
		}
		for _, f := range blocking(report) {
			if change.HasSkill(after, part) {
				f.File = part + "/" + f.File
			}
			refused[part] = append(refused[part], f)
		}
	}
	return refused
}

// blocking returns the findings that make a report dangerous.
func blocking(report scan.Report) []scan.Finding {
	passes := func(f scan.Finding) bool { return f.Accepted || !isCritical(f) }
	return slices.DeleteFunc(slices.Clone(report.Findings), passes)
}

// scanPart leaves keys out: they are stopped on the way to a remote, and harm nobody on the way from it.
func scanPart(tree gitstore.Tree, part string) scan.Report {
	findings := scan.Files(scanFiles(tree, part, filesOfPart(tree, part))).Findings
	return scan.NewReport(slices.DeleteFunc(findings, func(f scan.Finding) bool { return f.Category == "secret" }))
}

func filesOfPart(tree gitstore.Tree, part string) []gitstore.File {
	if file := tree.File(part); file.Exists() {
		return []gitstore.File{file}
	}
	if !change.HasSkill(tree, part) {
		return nil
	}
	return change.OwnFiles(tree, part)
}

// scanFiles reads files for the scanner, which wants their paths within the skill.
func scanFiles(tree gitstore.Tree, skill string, files []gitstore.File) []scan.File {
	read := make([]scan.File, len(files))
	for i, file := range files {
		name := strings.TrimPrefix(file.Path, skill+"/")
		read[i] = scan.File{Path: name, Data: tree.Read(file.Path), Link: file.Mode == gitstore.Symlink}
	}
	return read
}
