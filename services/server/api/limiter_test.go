package api

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGateRunsAFewHoldsMoreAndRefusesTheRest(t *testing.T) {
	const atOnce, beyond = 2, 5
	entered, release, answers := make(chan bool, 1000), make(chan bool), make(chan *httptest.ResponseRecorder)
	handler := newLimiter(atOnce).around(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		entered <- true
		<-release
	}))
	for range atOnce + maxWaiting + beyond {
		go func() {
			answer := httptest.NewRecorder()
			handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
			answers <- answer
		}()
	}
	for range beyond {
		answer := <-answers
		assert.Equal(t, http.StatusTooManyRequests, answer.Code)
		assert.NotEmpty(t, answer.Header().Get("Retry-After"))
	}
	for range atOnce {
		<-entered
	}
	assert.Empty(t, entered)
	close(release)
	for range atOnce + maxWaiting {
		assert.Equal(t, http.StatusOK, (<-answers).Code)
	}
}
