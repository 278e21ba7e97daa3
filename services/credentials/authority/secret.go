package authority

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// SecretPrefix begins the name of a Storage that is a Secret: secret:NAMESPACE/NAME.
const SecretPrefix = "secret:"

// Secret is a Storage in a Kubernetes Secret, where each file's key is its name with "-" for "/".
type Secret struct {
	Client          coreclient.SecretsGetter
	Namespace, Name string
}

func (s Secret) String() string { return SecretPrefix + s.Namespace + "/" + s.Name }

// Read implements Storage.
func (s Secret) Read(ctx context.Context) (Files, error) {
	_, files, err := s.get(ctx)
	return files, err
}

// Update implements Storage.
func (s Secret) Update(ctx context.Context, change func(Files) error) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(wait.Backoff{Steps: 30, Duration: 100 * time.Millisecond, Jitter: 2}, raced, func() error {
		secret, before, err := s.get(ctx)
		if err != nil {
			return err
		}
		after := maps.Clone(before)
		if err := change(after); err != nil || maps.EqualFunc(before, after, bytes.Equal) {
			return err
		}
		for name, content := range after {
			secret.Data[secretKey(name)] = content
		}
		if secrets := s.Client.Secrets(s.Namespace); secret.UID == "" {
			_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
		} else {
			_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
		}
		if err != nil {
			return fmt.Errorf("cannot write the authority %s: %w", s, err)
		}
		return nil
	})
}

func (s Secret) get(ctx context.Context) (*corev1.Secret, Files, error) {
	secret, err := s.Client.Secrets(s.Namespace).Get(ctx, s.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot read the authority %s: %w", s, err)
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	files := Files{}
	for _, name := range allFiles {
		if content, present := secret.Data[secretKey(name)]; present {
			files[name] = content
		}
	}
	return secret, files, nil
}

func secretKey(name string) string { return strings.ReplaceAll(name, "/", "-") }
