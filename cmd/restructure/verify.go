package main

// verifyCommand runs `restructure verify`, given every argument but that word.
func verifyCommand(args []string, c console) error {
	return usagef("verify is not available yet")
}
