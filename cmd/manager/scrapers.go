package main

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const (
	// reviewsAtOnce keeps any pod that can reach the port from using up the manager's share of the API server.
	reviewsAtOnce = 2
	reviewTimeout = 10 * time.Second
	longestToken  = 16 << 10
	// A scraper that was let in is not reviewed again for a while. Nobody else takes up room there.
	mostAllowed, allowedFor = 64, time.Minute
)

// scrapers serves metrics to those whom the API server knows and allows. controller-runtime has
// such a filter too, but it links in gRPC and OpenTelemetry, which add a tenth to the memory for 1,000 tenants.
type scrapers struct {
	api     client.Client
	reviews *semaphore.Weighted
	allowed *cache.LRUExpireCache
}

func onlyAuthorized(api client.Client) func(*rest.Config, *http.Client) (metricsserver.Filter, error) {
	s := scrapers{api, semaphore.NewWeighted(reviewsAtOnce), cache.NewLRUExpireCache(mostAllowed)}
	return func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return s.filter, nil }
}

func (s scrapers) filter(log logr.Logger, metrics http.Handler) (http.Handler, error) {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch status, err := s.judge(request); {
		case err != nil:
			log.Error(err, "Could not ask the API server who is scraping")
			http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
		case status != http.StatusOK:
			http.Error(w, http.StatusText(status), status)
		default:
			metrics.ServeHTTP(w, request)
		}
	}), nil
}

// judge returns the HTTP status for the caller.
func (s scrapers) judge(request *http.Request) (int, error) {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" || len(token) > longestToken {
		return http.StatusUnauthorized, nil
	}
	action := authorizationv1.NonResourceAttributes{Verb: strings.ToLower(request.Method), Path: request.URL.Path}
	key := [3]string{token, action.Verb, action.Path}
	if _, allowed := s.allowed.Get(key); allowed {
		return http.StatusOK, nil
	}
	ctx, cancel := context.WithTimeout(request.Context(), reviewTimeout)
	defer cancel()
	if gaveUp := s.reviews.Acquire(ctx, 1) != nil; gaveUp {
		return http.StatusTooManyRequests, nil
	}
	defer s.reviews.Release(1)
	status, err := s.review(ctx, token, action)
	if status == http.StatusOK {
		s.allowed.Add(key, true, allowedFor)
	}
	return status, err
}

func (s scrapers) review(ctx context.Context, token string, action authorizationv1.NonResourceAttributes) (int, error) {
	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := s.api.Create(ctx, who); err != nil || !who.Status.Authenticated {
		return http.StatusUnauthorized, err
	}
	user := who.Status.User
	may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &action,
	}}
	for key, values := range user.Extra {
		may.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := s.api.Create(ctx, may); err != nil || !may.Status.Allowed {
		return http.StatusForbidden, err
	}
	return http.StatusOK, nil
}
