package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type orderReconciler struct {
	client       client.Client
	readsSecrets bool
	// fulfil, if set, is run for each order that exists.
	fulfil func(context.Context) error
}

func (r *orderReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if request.Namespace != namespace {
		return ctrl.Result{}, nil
	}
	var order client.Object = &corev1.ConfigMap{}
	if r.readsSecrets {
		order = &corev1.Secret{}
	}
	if err := r.client.Get(ctx, request.NamespacedName, order); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if configMap, ok := order.(*corev1.ConfigMap); ok {
		if err := handleOrder(configMap); err != nil {
			return ctrl.Result{}, err
		}
	}
	if r.fulfil != nil {
		if err := r.fulfil(ctx); err != nil {
			return ctrl.Result{}, err
		}
	}
	ctrl.LoggerFrom(ctx).Info("Reconciled order")
	return ctrl.Result{}, nil
}

func readSecrets(o operator) { o.reconciler.readsSecrets = true }

func listByOwner(o operator) {
	o.reconciler.fulfil = func(ctx context.Context) error {
		return o.manager.GetClient().List(ctx, &corev1.ServiceList{}, client.MatchingFields{".metadata.controller": "settings"})
	}
}

func priceOrders(o operator) {
	o.reconciler.fulfil = func(context.Context) error { return setPrice() }
}
