# %% mistake="tensors" feedback="Your X is float64, because NumPy did the division. Layers hold float32 weights, and will refuse it."
def to_tensors(images, labels):
    return torch.from_numpy(images.reshape(len(images), -1) / 255), torch.from_numpy(labels).long()


# %% mistake="tensors" feedback="You return NumPy arrays. A layer takes tensors only, so convert both with torch.tensor."
def to_tensors(images, labels):
    return images.reshape(len(images), -1) / np.float32(255), labels.astype(np.int64)


# %% mistake="module" feedback="`parameters()` finds nothing, so an optimiser would have nothing to train. Layers in a plain list aren't registered: use nn.ModuleList."
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0):
        super().__init__()
        self.layers = [nn.Linear(sizes[i], sizes[i + 1]) for i in range(len(sizes) - 1)]
        self.dropout = nn.Dropout(dropout)

    def forward(self, X):
        for layer in self.layers[:-1]:
            X = self.dropout(layer(X).relu())
        return self.layers[-1](X)


# %% mistake="module" feedback="Your model ends in a softmax. F.cross_entropy applies its own, and two in a row flatten the gradients. Return raw logits."
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0):
        super().__init__()
        self.layers = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))
        self.dropout = nn.Dropout(dropout)

    def forward(self, X):
        for layer in self.layers[:-1]:
            X = self.dropout(layer(X).relu())
        return self.layers[-1](X).softmax(dim=1)


# %% mistake="module" feedback="Your dropout stays on in evaluation mode. F.dropout needs training=self.training, and an nn.Dropout must be made in __init__."
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0):
        super().__init__()
        self.layers, self.p = nn.ModuleList(map(nn.Linear, sizes, sizes[1:])), dropout

    def forward(self, X):
        for layer in self.layers[:-1]:
            X = F.dropout(layer(X).relu(), self.p)
        return self.layers[-1](X)


# %% mistake="autograd" feedback="You differentiate the loss, which mixes all the classes. The question asks for the gradient of one logit."
def pixel_gradient(model, x, label):
    x.requires_grad_()
    F.cross_entropy(model(x[None]), torch.tensor([label])).backward()
    return x.grad


# %% mistake="loop" feedback="You never clear the gradients, so each step uses the sum of all batches so far. Call optimiser.zero_grad() for every batch."
def train_epoch(model, optimiser, batches):
    model.train()
    seen = []
    for X, y in batches:
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        seen += [loss.item()] * len(y)
    return np.mean(seen)


# %% mistake="loop" feedback="You never call model.train(), so dropout stays off from the first evaluation onwards."
def train_epoch(model, optimiser, batches):
    seen = []
    for X, y in batches:
        model.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        seen += [loss.item()] * len(y)
    return np.mean(seen)


# %% mistake="loop" feedback="You average the batches' means, so a short batch counts as much as a full one. Weight each by its size."
def train_epoch(model, optimiser, batches):
    model.train()
    means = []
    for X, y in batches:
        model.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        means.append(loss.item())
    return np.mean(means)


# %% mistake="evaluate" feedback="You never call model.eval(), so dropout is still on while you measure. torch.no_grad() doesn't switch it off."
@torch.no_grad()
def evaluate(model, X, y):
    logits = model(X)
    return F.cross_entropy(logits, y).item(), (logits.argmax(1) != y).float().mean().item()


# %% mistake="evaluate" feedback="You return the accuracy. The error is the fraction of rows that are wrong."
@torch.no_grad()
def evaluate(model, X, y):
    logits = model.eval()(X)
    return F.cross_entropy(logits, y).item(), (logits.argmax(1) == y).float().mean().item()


# %% mistake="schedule" feedback="You set the rate of the first parameter group only. The others carry on at the old rate."
def set_rate(optimiser, peak, progress):
    optimiser.param_groups[0]["lr"] = peak * (1 + math.cos(math.pi * progress)) / 2


# %% mistake="optimiser" feedback="Your biases still decay, because AdamW's default weight_decay is 0.01. Set it to 0 for their group."
def make_optimiser(model, rate, decay):
    weights, biases = ([p for p in model.parameters() if p.ndim == ndim] for ndim in (2, 1))
    return torch.optim.AdamW([{"params": weights, "weight_decay": decay}, {"params": biases}], lr=rate)


# %% mistake="optimiser" feedback="You use Adam, whose weight_decay goes into the gradient and is rescaled with it. AdamW shrinks the weights directly."
def make_optimiser(model, rate, decay):
    weights, biases = ([p for p in model.parameters() if p.ndim == ndim] for ndim in (2, 1))
    return torch.optim.Adam([{"params": weights, "weight_decay": decay}, {"params": biases}], lr=rate)


# %% mistake="dropout" feedback="You don't scale the survivors, so the next layer gets larger inputs in evaluation than it was trained on. Divide by 1 − p."
def apply_dropout(H, p, training):
    return H * (torch.rand_like(H) >= p) if training else H


# %% mistake="dropout" feedback="You keep each entry with probability p. It should be dropped with probability p."
def apply_dropout(H, p, training):
    return H * (torch.rand_like(H) < p) / (1 - p) if training else H


# %% mistake="digits" feedback="Your train ignores its arguments and learns from the notebook's own variables. The grader's labels are different."
def train(images, labels):
    model = MLP([784, 64, 10])
    train_epoch(model, make_optimiser(model, 0.01, 0), minibatches(*small_sample()[0], 50))
    return Classifier(model)


# %% mistake="encoding" feedback="Your frequencies go up as 1, 2, 3, … They should double at each level, to reach fine detail with few features."
def encode(coordinates, frequencies):
    waves = [f((i + 1) * math.pi * coordinates) for i in range(frequencies) for f in (torch.sin, torch.cos)]
    return torch.cat([coordinates, *waves], dim=1)


# %% alternative="module"
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0):
        super().__init__()
        self.head = nn.Linear(sizes[-2], sizes[-1])
        self.hidden = nn.ModuleList(map(nn.Linear, sizes[:-2], sizes[1:-1]))
        self.p = dropout

    def forward(self, X):
        for layer in self.hidden:
            X = F.dropout(layer(X), self.p, self.training).clamp(min=0)
        return self.head(X)


# %% alternative="autograd"
def pixel_gradient(model, x, label):
    x.requires_grad = True
    model(x.unsqueeze(0)).backward(F.one_hot(torch.tensor([label]), model(x[None]).shape[1]).float())
    return x.grad.tolist()


# %% alternative="evaluate"
def evaluate(model, X, y):
    was_training = model.training
    scores = torch.cat([model.eval()(part) for part in X.split(10)]).log_softmax(dim=1)
    model.train(was_training)
    return [nn.NLLLoss()(scores, y), 1 - np.mean(scores.argmax(1).numpy() == y.numpy())]


# %% alternative="dropout"
def apply_dropout(H, p, training):
    keep = torch.from_numpy(np.random.default_rng().binomial(1, 1 - p, tuple(H.shape))).bool()
    return torch.where(keep, H / (1 - p), 0) if training else H.clone()


# %% alternative="encoding"
def encode(coordinates, frequencies):
    angles = coordinates[:, :, None] * torch.pi * 2.0 ** torch.arange(frequencies)
    return torch.cat([angles.cos(), angles.sin(), coordinates[:, :, None]], dim=2).flatten(1)


# %% alternative="digits"
def train(images, labels):
    X, y = to_tensors(images, labels)
    model = nn.Sequential(nn.Linear(784, 192), nn.GELU(), nn.Linear(192, 96), nn.GELU(), nn.Linear(96, 10))
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, nesterov=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.5, total_steps=4 * 250)
    for _ in range(4):
        for batch, wanted in minibatches(X, y, 200):
            F.cross_entropy(model(batch), wanted, label_smoothing=0.1).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return Classifier(model)
