package hub

// BundledDir returns the folder of the skills that ship with the Hermes of a home, or "".
func BundledDir(home string, getenv func(string) string) string {
	return (&Client{home: home, getenv: getenv}).shipped("HERMES_BUNDLED_SKILLS", "skills")
}
