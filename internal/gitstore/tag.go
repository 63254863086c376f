package gitstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Tag is a named commit. Its name is what follows refs/tags/.
type Tag struct {
	Name    string
	Commit  ID
	Time    time.Time
	Message string
}

// PutTag stores an annotated tag, with the commit's author as its tagger. The caller sets the ref.
func (s *Store) PutTag(t Tag) ID {
	tagger := s.Commit(t.Commit).Author
	return s.put(plumbing.TagObject, fmt.Appendf(nil, "object %s\ntype commit\ntag %s\ntagger %s <%s> %d %s\n\n%s\n",
		t.Commit, t.Name, tagger.Name, tagger.Email, t.Time.Unix(), t.Time.Format("-0700"), t.Message))
}

// Tags lists the tags in a folder of refs/tags, with the first line of each one's message.
func (s *Store) Tags(ctx context.Context, folder string) ([]Tag, error) {
	const format = "--format=%(refname:lstrip=2) " +
		"%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end) %(creatordate:unix) %(subject)"
	out, err := s.Git(ctx, "for-each-ref", format, "refs/tags/"+folder)
	var tags []Tag
	for line := range strings.Lines(string(out)) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4); len(fields) == 4 {
			commit, _ := ParseID(fields[1])
			seconds, _ := strconv.ParseInt(fields[2], 10, 64)
			tags = append(tags, Tag{fields[0], commit, time.Unix(seconds, 0).UTC(), fields[3]})
		}
	}
	return tags, err
}
