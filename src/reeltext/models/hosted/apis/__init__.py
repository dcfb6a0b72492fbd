"""One module a provider, named as the provider is. Each imports its SDK only when it connects."""
