package chat

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Fault is a request that got no completion. Its message holds no secret.
type Fault struct {
	Message string
	Stop    bool // every request would end the same way

	status  int
	passing bool           // worth trying again
	wait    *time.Duration // what the server asked for
}

func (f *Fault) Error() string { return f.Message }

func stop(format string, args ...any) *Fault {
	return &Fault{Message: fmt.Sprintf(format, args...), Stop: true}
}

const fixURL = "check --base-url or OPENAI_BASE_URL"

func (c *Client) connectionFault(err error) *Fault {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper repeats the URL, query and all
	}
	cause := c.Address.excerpt(err.Error())
	network, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	unreachable := network != nil && (network.Op == "dial" || network.Op == "proxyconnect")
	switch {
	case !c.reached.Load() && (unreachable || untrusted || errors.Is(err, http.ErrSchemeMismatch)):
		return stop("cannot reach %s (%s); start the server, or %s", c.Address, cause, fixURL)
	case errors.Is(err, context.DeadlineExceeded):
		return &Fault{Message: fmt.Sprintf("the endpoint did not answer within %s", c.Timeout), passing: true}
	default:
		return &Fault{Message: "the connection to the endpoint broke: " + cause, passing: true}
	}
}

// Servers agree on neither statuses nor codes, so their words are read too.
var (
	badKey    = regexp.MustCompile(`(?i)invalid[ _]api[ _]key|api key not valid|incorrect api key|valid api key`)
	noQuota   = regexp.MustCompile(`(?i)insufficient_quota|credit balance is too low|insufficient (credits|balance)`)
	noModel   = regexp.MustCompile(`(?i)model_not_found|DeploymentNotFound|(not a valid|invalid|unknown|no such) model|\bmodels?\b.{0,120}(not found|does not exist)|not_found_error.*model:`)
	moderated = regexp.MustCompile(`(?i)moderation|flagged`)
	badHeat   = regexp.MustCompile(`(?i)\btemperature\b`)
)

// refusal sorts an error that the server sent.
func (c *Client) refusal(status int, header http.Header, body []byte) *Fault {
	said := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	if status == http.StatusOK {
		said = "an error"
	}
	if words := c.Address.excerpt(complaint(body)); words != "" {
		said += ": " + words
	}
	serverSide := status >= http.StatusInternalServerError
	says := func(pattern *regexp.Regexp) bool { return !serverSide && pattern.Match(body) }
	switch {
	case status == http.StatusUnauthorized && c.Address.authorization == "":
		return stop("%s wants a key (HTTP 401); set OPENAI_API_KEY", c.Address)
	case status == http.StatusUnauthorized, says(badKey):
		// The server's words are left out, since they often show part of the key.
		return stop("%s refused the key (HTTP %d); set OPENAI_API_KEY to a key for this endpoint", c.Address, status)
	case status == http.StatusPaymentRequired, says(noQuota):
		return stop("the quota at %s is spent (%s); add credit or use another key", c.Address, said)
	case says(noModel):
		return stop("%s has no model %q (%s); check --model and --judge-model", c.Address, c.Model, said)
	case status == http.StatusForbidden && !says(moderated):
		return stop("%s refused access (%s); check that the key in OPENAI_API_KEY may use %q", c.Address, said, c.Model)
	case !c.completed.Load() && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status/100 == 3):
		return stop("%s does not serve chat completions for %q (%s); %s, which usually ends in /v1", c.Address, c.Model, said, fixURL)
	case status == http.StatusBadRequest && c.Temperature != nil && says(badHeat):
		return stop("%q does not take this temperature (%s); leave the temperature unset", c.Model, said)
	}
	fault := &Fault{Message: "the endpoint sent " + said, status: status, wait: retryAfter(header)}
	switch status {
	case http.StatusOK, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		fault.passing = true
	default:
		fault.passing = serverSide
	}
	if fault.passing && fault.wait != nil && *fault.wait > maxRetryWait {
		fault.passing = false
		fault.Message += fmt.Sprintf(" (it asks for a wait of %s; the limit is %s)", fault.wait.Round(time.Second), maxRetryWait)
	}
	return fault
}

// complaint finds the words in an error body.
func complaint(body []byte) string {
	var shaped struct{ Error struct{ Message string } }
	switch {
	case isPage(body):
		return ""
	case json.Unmarshal(body, &shaped) == nil && shaped.Error.Message != "":
		return shaped.Error.Message
	default:
		return string(body)
	}
}

func retryAfter(header http.Header) *time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return &wait
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return &wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return new(max(time.Until(at), 0))
	}
	return nil
}
