function merge_scores()
    % Gather the scores in the table's order. scores.mat lists the parents, with a variable for each column.
    parents = load('scores.mat');
    participants = parents.label;
    scores = zeros(size(participants));
    for k = 1:numel(participants)
        result = load(['scores/' participants{k} '/returns.mat']);
        scores(k) = result.score;
    end
    save('group.mat', 'participants', 'scores');
end
