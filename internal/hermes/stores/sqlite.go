// Package stores reads what an agent keeps in its home besides skills: sessions, tasks,
// cron output, plugins, soul and memories.
//
// It never writes, not even SQLite's side files. A missing store is empty; a damaged one is an error that names it.
// Text is returned as stored, so whoever shows it masks keys.
package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"curator/internal/regular"
)

const readAttempts = 8

var errChanged = errors.New("it kept changing while it was read")

// Stamp changes whenever one of the files does, or a database's write-ahead log.
func Stamp(paths ...string) string {
	var stamp strings.Builder
	for _, path := range paths {
		for _, name := range []string{path, path + "-wal"} {
			if info, err := os.Stat(name); err == nil {
				fmt.Fprint(&stamp, info.Size(), info.ModTime().UnixNano())
			}
			stamp.WriteByte(';')
		}
	}
	return stamp.String()
}

// readDB gives read one consistent view of a database, and may call it again. A missing file gives the zero T.
func readDB[T any](ctx context.Context, path string, read func(database) (T, error)) (T, error) {
	var zero T
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	}
	for _, name := range []string{path, path + "-wal", path + "-journal"} {
		// SQLite would wait for ever on a named pipe.
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return zero, fmt.Errorf("read %s: %w", name, regular.ErrNotRegular)
		}
	}
	for attempt := 1; ; attempt++ {
		var result T
		err := withDB(ctx, path, func(db database) (err error) {
			result, err = read(db)
			return err
		})
		if err == nil {
			return result, nil
		}
		if attempt == readAttempts || !passing(err) || ctx.Err() != nil {
			return zero, fmt.Errorf("read %s: %w", path, err)
		}
		time.Sleep(time.Duration(attempt) * 10 * time.Millisecond)
	}
}

// passing reports whether err can come from a writer that was opening, closing or checkpointing.
func passing(err error) bool {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return errors.Is(err, errChanged)
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PROTOCOL:
		return true
	}
	return false
}

// withDB picks the way to open a database that sees every committed row and touches no file.
// Plain mode=ro would create -wal and -shm, and leave them behind.
func withDB(ctx context.Context, path string, use func(database) error) (err error) {
	path = regular.RealPath(path)
	before := Stamp(path)
	wal, walErr := os.Stat(path + "-wal")
	switch {
	case walErr == nil && regular.Exists(path+"-shm"), regular.Exists(path + "-journal"):
		return open(ctx, path, "mode=ro&readonly_shm=1", use)
	case walErr == nil && wal.Size() > 0:
		err = openCopy(ctx, path, use)
	default:
		err = open(ctx, path, "mode=ro&immutable=1", use)
	}
	if Stamp(path) != before {
		return errChanged
	}
	return err
}

// openCopy reads a database whose log has no index, as a restored backup has: SQLite must write one somewhere.
func openCopy(ctx context.Context, path string, use func(database) error) error {
	dir, err := os.MkdirTemp("", "curator-db-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	clone := filepath.Join(dir, "copy.db")
	if err := errors.Join(copyFile(path, clone), copyFile(path+"-wal", clone+"-wal")); err != nil {
		return err
	}
	return open(ctx, clone, "mode=ro", use)
}

func copyFile(from, to string) error {
	in, err := regular.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func open(ctx context.Context, path, query string, use func(database) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	urlPath := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	uri := url.URL{Scheme: "file", Path: urlPath, RawQuery: query + "&_pragma=busy_timeout(500)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return use(database{ctx, tx})
}
