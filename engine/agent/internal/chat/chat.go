// Package chat asks an OpenAI-compatible endpoint for completions. It alone imports openai-go.
package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const (
	maxBodyBytes = 8 << 20
	maxRetryWait = 2 * time.Minute
)

// Config says where to ask, and how.
type Config struct {
	Address     Address
	Model       string
	Temperature *float64
	MaxTokens   int
	Retries     int
	Timeout     time.Duration // for each attempt
}

// Client may be used from many goroutines.
type Client struct {
	Config
	service openai.ChatCompletionService
	dialect atomic.Pointer[dialect] // of the last request that had to adapt
	// The same fault means a wrong setting at first, and bad luck after the endpoint has worked.
	reached, completed atomic.Bool
}

// New makes no request.
func New(config Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256
	options := append(config.Address.options(),
		option.WithHTTPClient(&http.Client{
			Transport: transport,
			// A redirect would turn the POST into a GET, or take the key elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}),
		option.WithMiddleware(capBody),
		// The library's own loop retries a spent quota, and neither a hang nor a cut-off body.
		option.WithMaxRetries(0),
	)
	// Unlike openai.NewClient, this reads no secret from the environment.
	c := &Client{Config: config, service: openai.NewChatCompletionService(options...)}
	c.dialect.Store(&dialect{completionTokens: config.Address.isOpenAI()})
	return c
}

func capBody(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxBodyBytes)
	}
	return response, err
}

// Complete returns ctx.Err() or a *Fault when it has no reply.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	var fault *Fault
	tries := 0
	reply, err := backoff.Retry(ctx, func() (reply Reply, _ error) {
		tries++
		reply, fault = c.negotiate(ctx, request)
		switch {
		case fault == nil:
			return reply, nil
		case !fault.passing:
			return reply, backoff.Permanent(fault)
		case fault.wait != nil:
			return reply, &backoff.RetryAfterError{Duration: *fault.wait}
		default:
			return reply, fault
		}
	}, backoff.WithMaxTries(uint(max(c.Retries, 0))+1), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case tries > 1 && !fault.Stop:
		fault.Message += fmt.Sprintf(" (tried %d times)", tries)
	}
	return Reply{}, fault
}

// negotiate drops or renames what the server refuses. A change is remembered only once it has
// worked, so that one overlong prompt does not alter every later request.
func (c *Client) negotiate(ctx context.Context, request Request) (Reply, *Fault) {
	known := *c.dialect.Load()
	for d := known; ; {
		reply, fault := c.attempt(ctx, c.params(request, d))
		if fault == nil && d != known {
			c.dialect.Store(&d)
		}
		if fault == nil || !d.adapt(fault, request) {
			return reply, fault
		}
	}
}

func (c *Client) attempt(ctx context.Context, params openai.ChatCompletionNewParams) (Reply, *Fault) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	began := time.Now()
	// The body is read here because compatible servers stray from the library's types, above all in errors.
	var response *http.Response
	_, err := c.service.New(ctx, params, option.WithResponseBodyInto(&response))
	if response == nil {
		return Reply{}, c.connectionFault(err)
	}
	defer response.Body.Close()
	c.reached.Store(true)
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return Reply{}, c.refusal(response.StatusCode, response.Header, body)
	}
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return Reply{}, &Fault{Message: fmt.Sprintf("the endpoint's reply is over %d MiB", maxBodyBytes>>20)}
	}
	if err != nil {
		return Reply{}, c.connectionFault(err)
	}
	reply, fault := c.read(body)
	if fault == nil {
		c.completed.Store(true)
		reply.Elapsed = time.Since(began)
	}
	return reply, fault
}
