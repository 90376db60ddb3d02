// Package browsertest drives Chromium for tests. Any console error, which includes a breach of the
// content security policy, fails the test.
package browsertest

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

//go:embed axe.min.js
var axe string

// patience is how long a page may take to show what a test waits for. It only ends a test that is failing.
const patience = 30 * time.Second

// Tab is one page of a browser.
type Tab struct {
	t    *testing.T
	ctx  context.Context
	base string

	mu       sync.Mutex
	expected []string
}

// Open starts a browser for pages below base. Without Chromium on PATH the test is skipped, unless CI is true.
func Open(t *testing.T, base string) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(find(t)), chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(2*patience), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		// Whatever a page or the browser itself asks for, only this machine can be reached.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return newTab(ctx, t, base)
}

func find(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH, and CI must run the browser tests")
	}
	t.Skip("skipping a browser test: Chromium is not on PATH")
	return ""
}

// Another opens a second tab in the same browser.
func (b *Tab) Another() *Tab { return newTab(b.ctx, b.t, b.base) }

func newTab(parent context.Context, t *testing.T, base string) *Tab {
	ctx, closeTab := chromedp.NewContext(parent)
	b := &Tab{t: t, ctx: ctx, base: base}
	b.do(chromedp.EmulateViewport(1280, 900))
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if (m.Type == "error" || m.IsException()) && !b.expects(m.Text) {
				t.Errorf("console: %s (%s)", m.Text, m.URL)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	return b
}

// ExpectErrors lets through console errors that hold any of the words.
func (b *Tab) ExpectErrors(words ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, words...)
}

func (b *Tab) expects(message string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.expected, func(words string) bool { return strings.Contains(message, words) })
}

func (b *Tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Front brings the tab forward, as a person must before using it.
func (b *Tab) Front() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, page.BringToFront, struct{}{}); err != nil {
		b.t.Fatal(err)
	}
}

// Go loads a path below the base.
func (b *Tab) Go(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// Eval returns the value of a script, as text.
func (b *Tab) Eval(script string) string {
	b.t.Helper()
	value, err := b.eval(script)
	if err != nil {
		b.t.Fatalf("%.200s: %v", script, err)
	}
	return value
}

func (b *Tab) eval(script string) (string, error) {
	ctx, cancel := context.WithTimeout(b.ctx, 2*patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

// Until waits for a script to be true on a page that has finished loading.
func (b *Tab) Until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// An error only means that the page was being replaced.
		if value, _ := b.eval(`document.readyState === "complete" && Boolean(` + script + `)`); value == "true" {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%s", script, b.Eval(`location.href + "\n" + document.querySelector("main")?.innerText.replace(/\s+/g, " ").slice(0, 2500)`))
}

func literal(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}

// element is a script for the first visible element that matches the selector and holds the words.
func element(selector, words string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].find(e => e.checkVisibility() &&
		(e.matches("textarea, input") ? e.value : e.innerText ?? e.textContent).replace(/\s+/g, " ").includes(%s))`, literal(selector), literal(words))
}

// See waits for a visible element that matches the selector and holds the words.
func (b *Tab) See(selector, words string) {
	b.t.Helper()
	b.Until(element(selector, words))
}

// NotSee waits until there is no such element.
func (b *Tab) NotSee(selector, words string) {
	b.t.Helper()
	b.Until("!" + element(selector, words))
}

// SeeInView is See for an element that the reader need not scroll to.
func (b *Tab) SeeInView(selector, words string) {
	b.t.Helper()
	b.Until(`(box => box && box.top >= 0 && box.bottom <= innerHeight)(` + element(selector, words) + `?.getBoundingClientRect())`)
}

// Click presses the mouse on such an element.
func (b *Tab) Click(selector, words string) {
	b.t.Helper()
	b.See(selector, words)
	var at [2]float64
	b.decode(&at, `(e => { e.scrollIntoView({block: "center"}); const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2] })(`+element(selector, words)+`)`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// Follow is Click for a link or a button that loads a page, which it waits for.
func (b *Tab) Follow(selector, words string) {
	b.t.Helper()
	b.See(selector, words)
	b.Loading(func() { b.Click(selector, words) })
}

// Loading does something that loads a page, and waits for the new one.
func (b *Tab) Loading(act func()) {
	b.t.Helper()
	b.Eval("window.left = true")
	act()
	b.Until("!window.left")
}

func (b *Tab) decode(into any, script string) {
	b.t.Helper()
	if err := json.Unmarshal([]byte(b.Eval("JSON.stringify(await "+script+")")), into); err != nil {
		b.t.Fatal(err)
	}
}

// Type presses keys. A carriage return is Enter.
func (b *Tab) Type(keys string) {
	b.t.Helper()
	for _, r := range keys {
		// chromedp's own KeyEvent types the character even when the page has taken the key as a shortcut.
		key := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(r), Text: string(r)}
		if r == '\r' {
			key.Key, key.WindowsVirtualKeyCode = "Enter", 13
		}
		if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, key); err != nil {
			b.t.Fatal(err)
		}
	}
}

// Fill replaces what a field holds, as typing or choosing would.
func (b *Tab) Fill(selector, value string) {
	b.t.Helper()
	b.See(selector, "")
	b.Eval(fmt.Sprintf(`(e => { e.focus(); e.value = %s; for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true})) })(%s)`,
		literal(value), element(selector, "")))
}

// Select selects words inside such an element, across any tags.
func (b *Tab) Select(selector, words string) {
	b.t.Helper()
	b.See(selector, words)
	found := b.Eval(fmt.Sprintf(`(e => { document.activeElement.blur(); getSelection().collapse(e, 0); return window.find(%s, true) })(%s)`,
		literal(words), element(selector, words)))
	if found != "true" {
		b.t.Fatalf("cannot select %q", words)
	}
}

// Audit fails the test for each serious or critical finding of axe-core on the page, in light and in dark.
func (b *Tab) Audit() {
	b.t.Helper()
	b.Until("true")
	if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](axe+";true")); err != nil {
		b.t.Fatal(err)
	}
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
			b.t.Fatal(err)
		}
		var findings []string
		b.decode(&findings, `axe.run({iframes: false, preload: false, resultTypes: ["violations"]}).then(r => r.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary))`)
		for _, finding := range findings {
			b.t.Errorf("%s, %s: %s", b.Eval("location.pathname + location.search"), scheme, finding)
		}
	}
	if b.Eval("document.documentElement.scrollWidth > innerWidth") == "true" {
		b.t.Errorf("%s scrolls sideways at 1280 px", b.Eval("location.pathname"))
	}
}
