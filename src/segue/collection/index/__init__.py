"""Where the store and the methods meet: each method's embedding index, kept up to date."""
