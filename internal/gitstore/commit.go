package gitstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Commit is a git commit. Its author is also its committer.
type Commit struct {
	ID      ID
	Tree    ID
	Parents []ID
	Author  Person
	Time    time.Time
	Message string
}

// Person is a git identity.
type Person struct{ Name, Email string }

// Parent returns the first parent, which is zero for a root commit.
func (c Commit) Parent() ID {
	if len(c.Parents) == 0 {
		return ID{}
	}
	return c.Parents[0]
}

// PutCommit stores a commit and returns its ID. Zero parents are left out.
func (s *Store) PutCommit(c Commit) ID {
	if c.Tree.IsZero() {
		c.Tree = s.putTree(nil, Tree{})
	}
	var out strings.Builder
	fmt.Fprintf(&out, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		if !parent.IsZero() {
			fmt.Fprintf(&out, "parent %s\n", parent)
		}
	}
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "").Replace
	signature := fmt.Sprintf("%s <%s> %d %s", plain(c.Author.Name), plain(c.Author.Email), c.Time.Unix(),
		c.Time.Format("-0700"))
	fmt.Fprintf(&out, "author %s\ncommitter %s\n\n%s", signature, signature, strings.ReplaceAll(c.Message, "\x00", ""))
	return s.put(plumbing.CommitObject, []byte(out.String()))
}

// Commit reads a commit. The zero ID gives the zero commit.
func (s *Store) Commit(id ID) Commit {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, isRead := s.read(plumbing.CommitObject, id)
	if !isRead {
		return Commit{ID: id, Tree: unknown}
	}
	return parseCommit(id, string(data))
}

// TreeOf returns a commit's tree.
func (s *Store) TreeOf(commit ID) Tree { return s.Tree(s.Commit(commit).Tree) }

func parseCommit(id ID, raw string) Commit {
	headers, message, _ := strings.Cut(raw, "\n\n")
	commit := Commit{ID: id, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch key {
		case "tree":
			commit.Tree, _ = ParseID(value)
		case "parent":
			for field := range strings.FieldsSeq(value) {
				parent, _ := ParseID(field)
				commit.Parents = append(commit.Parents, parent)
			}
		case "author":
			commit.Author, _ = parseSignature(value)
		case "committer":
			_, commit.Time = parseSignature(value)
		}
	}
	return commit
}

func parseSignature(s string) (Person, time.Time) {
	name, rest, _ := strings.Cut(s, " <")
	email, stamp, _ := strings.Cut(rest, "> ")
	digits, _, _ := strings.Cut(stamp, " ")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return Person{name, email}, time.Unix(seconds, 0).UTC()
}

// Log returns the commits that "git log" lists for args, newest first.
func (s *Store) Log(ctx context.Context, args ...string) ([]Commit, error) {
	const format = "--format=%H%ntree %T%nauthor %an <%ae> 0%ncommitter  <> %ct%nparent %P%n%n%B"
	out, err := s.Git(ctx, append([]string{
		"-c", "log.follow=false", "log", "-z", "--no-show-signature", format,
	}, args...)...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for record := range strings.SplitSeq(string(out), "\x00") {
		hash, raw, _ := strings.Cut(record, "\n")
		if id, err := ParseID(hash); err == nil {
			commits = append(commits, parseCommit(id, raw))
		}
	}
	return commits, nil
}
