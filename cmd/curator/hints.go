package main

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
