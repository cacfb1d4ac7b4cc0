package verify

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// raceScripts runs shell scripts by turns. They know a folder outside their own as $SHARED.
func raceScripts(t *testing.T, limit time.Duration, scripts ...string) []*outcome {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("SHARED", t.TempDir())
	r, err := newRunner(t.Context(), &Request{}, t.TempDir())
	if err == nil {
		err = os.WriteFile(r.inputPath(), []byte("the input\n"), 0o666)
	}
	var entrants []Entrant
	for _, script := range scripts {
		path := filepath.Join(t.TempDir(), "program")
		if err == nil {
			err = os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o777)
		}
		entrants = append(entrants, Entrant{path, Conditions{Threads: 1, Limit: limit}, 10 * time.Millisecond})
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := r.replayByTurns(entrants)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestProgramsTakeTurnsInTheirOwnFolders(t *testing.T) {
	// Neither can end before the other has got somewhere.
	got := raceScripts(t, time.Minute,
		`echo a >mine; : >"$SHARED/a"; until [ -e "$SHARED/b" ]; do :; done; cat; : >"$SHARED/c"`,
		`echo b >mine; : >"$SHARED/b"; until [ -e "$SHARED/c" ]; do :; done; cat`)
	for i, want := range []string{"a\n", "b\n"} {
		mine, printed := string(got[i].outputs["mine"]), string(got[i].outputs[standardOutput])
		if got[i].failure != "" || mine != want || printed != "the input\n" {
			t.Errorf("program %d %s, wrote %q and printed %q", i, got[i].failure, mine, printed)
		}
	}
}

func TestAProgramThatNeverEndsLosesItsTurns(t *testing.T) {
	if got := raceScripts(t, 50*time.Millisecond, "while :; do :; done")[0]; !got.timedOut {
		t.Errorf("the program %s", got.failure)
	}
}
