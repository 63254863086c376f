package main

import (
	"curator/internal/library"
	"curator/internal/setup"
)

// locate finds the library that the flags name, or else the one that the user most likely means.
func (a *app) locate() (library.Location, error) {
	named, err := library.Locate(a.dir, a.profile, a.getenv)
	if a.dir != "" || a.profile != "" || err != nil {
		return named, err
	}
	dir, err := setup.NewMachine(named, a.getenv).Choose(a.workDir)
	if err != nil || dir == named.Dir {
		return named, err
	}
	return library.Locate(dir, "", a.getenv)
}

// libraryFlags are the flags that chose this library. Every command that curator offers ends with them.
func (a *app) libraryFlags() (flags []string) {
	if a.profile != "" {
		flags = append(flags, "-p", a.profile)
	}
	if a.dir != "" {
		flags = append(flags, "--dir", a.dir)
	}
	return flags
}
