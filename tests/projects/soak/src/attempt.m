function [note, earlier] = attempt(campaign)
    % Record this start, and any other attempt of the task that is alive. note(event) records more.
    file = sprintf('%s/records/%s %s', getenv('SHARED'), campaign, getenv('ROOST_LABEL'));
    token = sprintf('%d@%.6f', getpid(), time());
    note = @(event) append_line(file, token, event);
    note(['start ' pwd()]);
    earlier = fileread(file);
    for other = regexp(earlier, '(\d+)(@\S+) start ([^\n]+)', 'tokens')
        [process, moment, folder] = other{1}{:};
        is_there = any(strcmp(readlink(['/proc/' process '/cwd']), {folder, [folder ' (deleted)']}));
        has_ended = ~isempty(regexp(earlier, [process moment ' (right|wrong)'], 'once'));
        if is_there && ~has_ended && ~strcmp([process moment], token)
            note(['beside ' process moment]);
        end
    end
    pause(str2double(getenv('PAUSE')));
end

function append_line(file, token, event)
    % What is printed reaches the submit host only in a delivery.
    stream = fopen(file, 'a');
    fprintf(stream, '%s %s\n', token, event);
    fclose(stream);
    fprintf('%s %s\n', token, event);
end
