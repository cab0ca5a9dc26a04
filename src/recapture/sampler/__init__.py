"""One compiled sampler for Gaussian rows under count likelihoods."""
