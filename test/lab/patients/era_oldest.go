//go:build oldest

package main

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/leaderelection"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

func newManager() (ctrl.Manager, error) {
	servePprof()
	options := ctrl.Options{MetricsBindAddress: onLoopback(*metricsAddress), HealthProbeBindAddress: onLoopback(*probeAddress)}
	options.Host, options.CertDir = webhookHost, webhookCertDir
	if *leaderElect {
		// The manager would serve these only once startManager has won the election.
		serveMetricsAndProbes()
		options.MetricsBindAddress, options.HealthProbeBindAddress = "0", "0"
	}
	options.Namespace = watchedNamespace()
	return ctrl.NewManager(ctrl.GetConfigOrDie(), options)
}

// startManager holds the election itself, since this manager cannot be given a lock.
func startManager(ctx context.Context, manager ctrl.Manager) error {
	if !*leaderElect {
		return manager.Start(ctx)
	}
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock:          newLease(leaseName),
		LeaseDuration: 15 * time.Second,
		RenewDeadline: 10 * time.Second,
		RetryPeriod:   2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { exitOn(manager.Start(ctx), "problem running manager") },
			OnStoppedLeading: func() {},
		},
	})
	if ctx.Err() != nil {
		return nil
	}
	return errors.New("leader election lost")
}

func watchSource(o operator, s source.Source) {
	o.builder.Watches(s, &handler.EnqueueRequestForObject{})
}

// shortLived has nothing to do: controller-runtime 0.8.0 itself cancels the context of every source.
func shortLived(s source.Source) source.Source { return s }

func mapServices(o operator) {
	o.builder.Watches(&source.Kind{Type: &corev1.Service{}}, handler.EnqueueRequestsFromMapFunc(ordersOfService))
}
