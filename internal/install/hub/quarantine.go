package hub

import (
	"bufio"
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hint"
)

const (
	quarantinePrefix = "curator-quarantine-"
	fetchTimeout     = 10 * time.Minute
)

// quarantine is a private, bare, temporary repository. With no work tree, no filter or hook has anything to run on.
type quarantine struct {
	dir string
	// isWhole says that files come with the commit, rather than when they are read.
	isWhole  bool
	fetching sync.Mutex
	deepen   sync.Once
	// options and env go to every git command.
	options, env []string
}

func (c *Client) newQuarantine(ctx context.Context) (*quarantine, error) {
	sweepQuarantines()
	dir, err := os.MkdirTemp("", quarantinePrefix)
	if err != nil {
		return nil, err
	}
	q := &quarantine{dir: dir, env: []string{
		"GIT_DIR=" + dir, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_TERMINAL_PROMPT=0",
	}}
	settings := []string{
		"http.followRedirects=false", "fetch.negotiationAlgorithm=noop", "fetch.unpackLimit=1", "core.fsync=none",
	}
	// Git asks for the token only when GitHub wants one, and it never appears in a command line.
	if token := cmp.Or(c.getenv("GITHUB_TOKEN"), c.getenv("GH_TOKEN")); token != "" {
		q.env = append(q.env, "CURATOR_GIT_TOKEN="+token)
		const helper = `!f() { echo username=x-access-token; echo "password=$CURATOR_GIT_TOKEN"; }; f`
		settings = append(settings, "credential."+c.base(githubService)+".helper="+helper)
	}
	for _, setting := range settings {
		q.options = append(q.options, "-c", setting)
	}
	if _, err := q.git(ctx, "", "init", "--quiet", "--bare", "--template=", "--object-format=sha1"); err != nil {
		q.remove()
		return nil, err
	}
	return q, nil
}

// sweepQuarantines removes what killed processes left behind.
func sweepQuarantines() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), quarantinePrefix+"*"))
	for _, dir := range dirs {
		if info, err := os.Lstat(dir); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(dir)
		}
	}
}

func (q *quarantine) remove() { _ = os.RemoveAll(q.dir) }

func (q *quarantine) command(ctx context.Context, stdin string, args []string) *exec.Cmd {
	cmd := gitstore.Command(ctx, append(q.options[:len(q.options):len(q.options)], args...)...)
	cmd.Env, cmd.Stdin, cmd.WaitDelay = append(cmd.Env, q.env...), strings.NewReader(stdin), time.Second
	return cmd
}

func (q *quarantine) git(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	return gitstore.Output(q.command(ctx, stdin, args))
}

// stream lets read stop a command whose output has no bound.
func (q *quarantine) stream(ctx context.Context, stdin string, read func(*bufio.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := q.command(ctx, stdin, args)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if err = read(bufio.NewReader(out)); err != nil {
		stop()
	}
	return cmp.Or(err, cmd.Wait())
}

// fetch runs git fetch, and stops it when the quarantine grows too large or the server takes too long.
func (q *quarantine) fetch(ctx context.Context, stdin string, args ...string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for deadline := time.Now().Add(fetchTimeout); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			if q.size() > maxQuarantine {
				stop(tooLarge("the download", maxQuarantine))
			} else if time.Now().After(deadline) {
				stop(hint.Errorf("try again later", "the download took over %s", fetchTimeout))
			}
		}
	}()
	command := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}
	_, err := q.git(ctx, stdin, append(command, args...)...)
	return cmp.Or(context.Cause(ctx), err)
}

func (q *quarantine) size() (total int64) {
	_ = filepath.WalkDir(q.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}
