function [estimate, repeats] = pool_darts()
    % Estimate pi from all trials, and count those that drew the same numbers as another.
    trials = load('darts.mat');
    hits = zeros(size(trials.label));
    firsts = zeros(numel(hits), 2);
    for k = 1:numel(hits)
        result = load(['darts/' trials.label{k} '/returns.mat']);
        hits(k) = result.hits;
        firsts(k, :) = result.first;
    end
    estimate = 4 * sum(hits) / sum(trials.darts);
    repeats = numel(hits) - size(unique(firsts, 'rows'), 1);
end
