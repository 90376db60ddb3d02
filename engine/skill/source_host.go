package skill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/fstest"
	"time"

	"github.com/cenkalti/backoff/v5"

	"lens/engine/eval"
	"lens/engine/internal/layout"
	"lens/engine/internal/textfile"
	"lens/internal/words"
)

// Limits on one request to a host.
const (
	maxResponseBytes = 10 << 20
	hostTimeout      = 30 * time.Second
	hostTries        = 3
	maxHostSkills    = 10_000
)

// host is a static site with index.json files, laid out as agentskills-sdk publishes one.
type host struct {
	base   *url.URL
	client *http.Client

	mu  sync.Mutex
	ids []string // as of the last List
}

var errRedirect = errors.New("the host redirects elsewhere; name that address, if you trust it")

// OpenHost opens the skills that base/index.json lists. Files are fetched as they are opened.
func OpenHost(base string) (Source, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" {
		return nil, errors.New("the source is not a valid URL; write it as https://example.com/skills")
	}
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/index.json"), ""
	return &host{base: u, client: &http.Client{Timeout: hostTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != u.Host || next.URL.Scheme != u.Scheme && next.URL.Scheme != "https" || len(via) > 5 {
			return errRedirect
		}
		return nil
	}}}, nil
}

// place leaves out the URL's password and query, which may be secrets.
func (h *host) place(name string) string { return h.base.Host + h.base.JoinPath("/", name).Path }

func (h *host) get(ctx context.Context, name string) ([]byte, error) {
	return backoff.Retry(ctx, func() ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.base.JoinPath(name).String(), nil)
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		response, err := h.client.Do(request)
		if errors.Is(err, errRedirect) {
			return nil, backoff.Permanent(errRedirect)
		} else if withURL, ok := errors.AsType[*url.Error](err); ok {
			return nil, withURL.Err
		}
		defer response.Body.Close()
		refused := fmt.Errorf("the host answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		switch code := response.StatusCode; {
		case code == http.StatusNotFound || code == http.StatusGone:
			return nil, backoff.Permanent(fs.ErrNotExist)
		case code == http.StatusTooManyRequests || code >= 500:
			if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); seconds > 0 {
				return nil, fmt.Errorf("%w: %w", refused, backoff.RetryAfter(min(seconds, 3600)))
			}
			return nil, refused
		case code != http.StatusOK:
			return nil, backoff.Permanent(refused)
		}
		data, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
		if len(data) > maxResponseBytes {
			return nil, backoff.Permanent(fmt.Errorf("it is over %d MiB", maxResponseBytes>>20))
		}
		return data, err
	}, backoff.WithMaxTries(hostTries), backoff.WithMaxElapsedTime(hostTries*hostTimeout))
}

func (h *host) index(ctx context.Context, name string, into any) error {
	data, err := h.get(ctx, name)
	if err != nil {
		return err
	}
	text, err := textfile.Decode(data)
	if err != nil || textfile.UnmarshalJSON(text, into) != nil {
		return errors.New("it is not a JSON object of lists of names")
	}
	return nil
}

// plainNames drops what could be read as a path or a query, and sorts the rest.
func plainNames(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
		return name == "" || !strings.Contains(alphanumeric, name[:1]) || strings.Trim(name, alphanumeric+"._-") != ""
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func (h *host) List(ctx context.Context) ([]string, error) {
	var index struct{ Skills []string }
	if err := h.index(ctx, "index.json", &index); err != nil {
		return nil, eval.Problem{Path: h.place("index.json"), Message: layout.Reason(err) + `; the host must list its skills there, as {"skills": ["name"]}`}
	}
	if len(index.Skills) > maxHostSkills {
		return nil, eval.Problem{Path: h.place("index.json"), Message: fmt.Sprintf("lists more than %s; serve fewer from one address", words.Count(maxHostSkills, "skill"))}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ids = plainNames(index.Skills)
	return slices.Clone(h.ids), nil
}

func (h *host) Open(ctx context.Context, id string) (fs.FS, error) {
	h.mu.Lock()
	listed := slices.Contains(h.ids, id)
	h.mu.Unlock()
	if !listed {
		if ids, err := h.List(ctx); err != nil {
			return nil, err
		} else if !slices.Contains(ids, id) {
			return nil, noSuchSkill(id)
		}
	}
	files := &hostFS{files: fstest.MapFS{layout.SkillFile: {}}, get: func(name string) ([]byte, error) { return h.get(ctx, id+"/"+name) }}
	files.list = sync.OnceValue(func() error {
		var index struct{ References, Scripts, Assets []string }
		if err := h.index(ctx, id+"/index.json", &index); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("index.json: %w", err)
		}
		for folder, names := range map[string][]string{"references": index.References, "scripts": index.Scripts, "assets": index.Assets} {
			for _, name := range plainNames(names) {
				files.files[folder+"/"+name] = &fstest.MapFile{}
			}
		}
		if len(files.files) > maxFiles {
			return fmt.Errorf("index.json lists more than %d files", maxFiles)
		}
		return nil
	})
	return files, nil
}

// hostFS is one skill on a host. A file that is listed has no mode until it is fetched.
type hostFS struct {
	mu    sync.Mutex
	files fstest.MapFS
	list  func() error
	get   func(name string) ([]byte, error)
}

func (h *hostFS) Open(name string) (_ fs.File, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if name != layout.SkillFile {
		err = h.list()
	}
	if file := h.files[name]; err == nil && file != nil && file.Mode == 0 {
		if file.Data, err = h.get(name); err == nil {
			file.Mode = 0o644
		}
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return h.files.Open(name)
}
