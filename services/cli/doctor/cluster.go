package doctor

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	authorization "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/ingest/live"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/shipper"
)

func (c Config) checkCluster(ctx context.Context, n notes, cluster shipper.Cluster) {
	connection := rest.CopyConfig(cluster.REST)
	if connection.QPS = -1; c.As != "" {
		connection.Impersonate.UserName = c.As
	}
	var survey live.Survey
	watcher, err := live.New(live.Config{REST: connection, Rules: c.Rules})
	if err == nil {
		survey, err = watcher.Survey(ctx)
	}
	if err != nil {
		n.failure("connection", err)
		return
	}
	n.ok("connection", "%s answers", connection.Host)
	if len(survey.SilentGroups) > 0 {
		n.add("discovery", Warn, "these APIs do not answer, so their kinds are not recorded: "+wording.Some(survey.SilentGroups),
			"find the APIService that is not Available with `kubectl get apiservices` in this same context; "+
				"it also keeps namespaces from being deleted")
	}
	if len(survey.Unused) > 0 {
		n.add("kinds", Warn, "no kind matches "+wording.Some(survey.Unused),
			"check --include and --exclude; a kind that is installed later is picked up")
	}
	if err := checkRights(ctx, n, connection, survey.Wanted); err != nil {
		n.add("permissions", Fail, fmt.Sprintf("the API server does not say (%s)", err),
			"allow the user to create selfsubjectaccessreviews, as every user may by default")
	}
	n.clock(survey.ClockOffset)
}

func checkRights(ctx context.Context, n notes, connection *rest.Config, wanted []live.Wanted) error {
	client, err := authorizationclient.NewForConfig(connection)
	if err != nil {
		return err
	}
	// The last is for the cluster's identity.
	asked := append(slices.Clone(wanted), live.Wanted{KindNames: record.KindNames{Plural: "namespaces"}})
	refused := make([]bool, len(asked))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, kind := range asked {
		group.Go(func() error {
			for _, verb := range []string{"list", "watch"} {
				question := &authorization.ResourceAttributes{
					Verb: verb, Group: kind.Group, Resource: kind.Plural, Namespace: kind.Namespace,
				}
				review, err := client.SelfSubjectAccessReviews().Create(ctx,
					&authorization.SelfSubjectAccessReview{Spec: authorization.SelfSubjectAccessReviewSpec{ResourceAttributes: question}},
					metav1.CreateOptions{})
				if err != nil {
					return err
				}
				refused[i] = refused[i] || !review.Status.Allowed
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var names []string
	for i, kind := range wanted {
		if refused[i] {
			names = append(names, record.GroupKind(kind.Group, kind.Plural))
		}
	}
	slices.Sort(names)
	switch {
	case len(names) == len(wanted):
		n.add("permissions", Fail, fmt.Sprintf("may list and watch none of the %d kinds", len(wanted)),
			"bind a ClusterRole with list and watch to this user, as the shipper's chart does")
	case len(names) > 0:
		n.add("permissions", Warn, fmt.Sprintf("may list and watch %d of %d kinds, and not %s",
			len(wanted)-len(names), len(wanted), wording.Some(names)),
			"grant list and watch on them, or leave them out with --include or --exclude; findings name each kind that was not watched")
	default:
		n.ok("permissions", "may list and watch all %d kinds", len(wanted))
	}
	if refused[len(wanted)] && len(names) < len(wanted) {
		n.add("identity", Warn, "may not list namespaces, so a reinstalled cluster looks like a restarted one",
			"grant list and watch on namespaces")
	}
	return nil
}
