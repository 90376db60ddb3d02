package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Ping asks for the list of models, which is free. A server that has no such list has still answered.
func (a Address) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	target := a.base.JoinPath("models")
	target.RawQuery = a.query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return errors.New("its address cannot be used")
	}
	if a.authorization != "" {
		request.Header.Set("Authorization", a.authorization)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("it does not answer (%s); start it, or check --base-url", a.excerpt(failed.Err.Error()))
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("it refuses the key (HTTP %d); check OPENAI_API_KEY", status)
	case http.StatusOK, http.StatusNotFound, http.StatusMethodNotAllowed:
		return nil
	default:
		return fmt.Errorf("it answers HTTP %d", status)
	}
}
