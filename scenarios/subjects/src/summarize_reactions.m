function [average, kept] = summarize_reactions(slowest)
    % The mean of one participant's reaction times in ms, without the lapses.
    times = sscanf(fileread('reactions.txt'), '%f');
    times = times(times <= slowest);
    average = mean(times);
    kept = numel(times);
end
