package report

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// browser is a headless Chromium with one tab. It is driven through pipes, and
// can resolve no host.
type browser struct {
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int
	// faults collects the scripts' exceptions, and requests what the page loads.
	faults, requests []string
	loaded           bool
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	its, commands, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	replies, itsReplies, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	profile, err := os.MkdirTemp("", "chromium") // not t.TempDir: its helpers may outlive it
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
		"--window-size=1400,900", "--user-data-dir="+profile, "about:blank")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles = []*os.File{its, itsReplies}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	its.Close()
	itsReplies.Close()
	t.Cleanup(func() {
		commands.Close() // which ends the browser
		cmd.Wait()
		replies.Close()
		os.RemoveAll(profile)
	})
	b := &browser{commands: commands, replies: bufio.NewReader(replies)}
	target := b.call(t, "Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call(t, "Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Network"} {
		b.call(t, domain+".enable", nil)
	}
	return b
}

type browserMessage struct {
	ID                    int
	Method                string
	Params, Result, Error object
}

func (b *browser) receive(t *testing.T) (m browserMessage) {
	t.Helper()
	text, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil || m.Error != nil {
		t.Fatal("chromium:", err, m.Error)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Runtime.exceptionThrown":
		b.faults = append(b.faults, string(text))
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, m.Params["request"].(object)["url"].(string))
	}
	return m
}

func (b *browser) call(t *testing.T, method string, params object) object {
	t.Helper()
	b.sent++
	message := object{"id": b.sent, "method": method}
	if params != nil {
		message["params"] = params
	}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	if _, err := b.commands.Write(append(encoded(message), 0)); err != nil {
		t.Fatal(err)
	}
	for {
		if m := b.receive(t); m.ID == b.sent {
			return m.Result
		}
	}
}

// open shows a page, which must load nothing else and throw nothing until the test ends.
func (b *browser) open(t *testing.T, page []byte) {
	t.Helper()
	address := url.URL{Scheme: "file", Path: filepath.Join(t.TempDir(), "page.html")}
	if err := os.WriteFile(address.Path, page, 0o666); err != nil {
		t.Fatal(err)
	}
	b.loaded, b.faults, b.requests = false, nil, nil
	for b.call(t, "Page.navigate", object{"url": address.String()}); !b.loaded; {
		b.receive(t)
	}
	t.Cleanup(func() {
		if len(b.faults) > 0 || len(b.requests) != 1 {
			t.Errorf("the page loaded %q and threw %q", b.requests, b.faults)
		}
	})
}

// press types keys, named as in KeyboardEvent.key.
func (b *browser) press(t *testing.T, keys ...string) {
	t.Helper()
	for _, key := range keys {
		down := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "ArrowDown": 40}[key]}
		if len(key) == 1 {
			down["text"] = key
		} else if key == "Enter" {
			down["text"] = "\r"
		}
		b.call(t, "Input.dispatchKeyEvent", down)
		b.call(t, "Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
	}
}

// expect checks the value of a script, as a string, once the page has been drawn.
func (b *browser) expect(t *testing.T, script, want string) {
	t.Helper()
	const prelude = "const all = (s) => [...document.querySelectorAll(s)], texts = (s) => all(s).map((e) => e.textContent);"
	reply := b.call(t, "Runtime.evaluate", object{
		"expression": "new Promise(requestAnimationFrame).then(() => {" + prelude + "return String(" + script + ")})", "awaitPromise": true,
	})
	if got := reply["result"].(object); got["value"] != want {
		t.Errorf("%s is %v, not %s", script, got, want)
	}
}
