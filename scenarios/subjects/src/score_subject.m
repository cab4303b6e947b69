function score = score_subject(participant, age)
    % How much slower a participant is than their age predicts.
    summary = load(['subjects/' participant '/returns.mat']);
    score = summary.average - (400 + 2 * age);
end
