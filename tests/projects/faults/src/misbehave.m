function misbehave(how)
    % Write a result, and then go wrong in the way that is named.
    persistent calls
    global shared
    fprintf('I am %s\n', how);
    answer = 42;
    calls = [calls 1];
    shared = [shared 1];
    on_path = numel(strfind(path(), pathsep()));
    random = [rand() randn() randi(1000)];
    folder = numel(dir('.'));
    save('result.mat', 'answer', 'calls', 'shared', 'on_path', 'random', 'folder');
    switch how
        case 'exit3'
            fprintf(2, 'giving up\n');
            exit(3);
        case 'exit0'
            exit(0);
        case 'killed'
            kill(getpid(), 9);
        case 'slow'
            pause(600);
        case 'text'
            save('-text', 'result.mat', 'answer');
        case 'misnamed'
            movefile('result.mat', 'results.mat');
        case 'clears'
            clear all;
            fclose('all');
            cd('..');
            error('misbehave:late', '%s', ['zażółć {{ 6 * 7 }} 100%s <b>' char(27) '[2J']);
        case 'meddles'
            addpath(pwd());
            warning('error', 'Octave:divide-by-zero');
            rand('seed', 1);
            cd('/');
        case 'keyboard'
            keyboard;
        case 'folder'
            mkdir('more');
            fclose(fopen('more/empty.mat', 'w'));
        case 'undefined'
            no_such_function(1);
    end
end
